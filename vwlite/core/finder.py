"""A quicker search for vwlite's own modules, of which a short run imports over a hundred.

It affects the whole process, so only the command uses it.
"""

import os
from collections.abc import Sequence
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    ModuleSpec,
    SourceFileLoader,
)

_LOADERS = {EXTENSION_SUFFIXES[0]: ExtensionFileLoader, ".py": SourceFileLoader}


class ModuleFinder:
    """An entry for `sys.meta_path`. It leaves packages, and others' modules, to the next one."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: object = None, /
    ) -> ModuleSpec | None:
        for folder in path if path and name.startswith("vwlite.") else ():
            for suffix, loader in _LOADERS.items():
                if os.access(file := f"{folder}/{name.rpartition('.')[2]}{suffix}", os.F_OK):
                    spec = ModuleSpec(name, loader(name, file), origin=file)
                    spec.has_location = True
                    return spec
        return None
