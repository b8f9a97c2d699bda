"""What each rule, task, explorer, loss and reader is, as plain data.

Other code asks these tables what something can do, and never which one is in use. An entry names
its code by an import path, so that a run loads only what it needs.
"""

from importlib import import_module

from vwlite.core.typing import Any


def load(path: str) -> Any:
    """Import and return the object at a path such as `vwlite.rules.ftrl:Ftrl`."""
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)
