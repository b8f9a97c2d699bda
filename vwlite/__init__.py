"""A streaming linear learner with Vowpal Wabbit's command line."""

from vwlite.core.errors import DataError, ModelError, OutputError, UsageError, VwliteError
from vwlite.core.hashing import hash_feature
from vwlite.core.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vwlite import pyvw
    from vwlite.workspace import Example, LabelType, PredictionType, Workspace
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'vwlite' has no attribute {name!r}")
        from importlib import import_module

        module = import_module("vwlite.pyvw")  # it brings numpy, which the command does without
        return module if name == "pyvw" else getattr(module, name)


__version__ = "1.0.0"
__all__ = [
    "DataError",
    "Example",
    "LabelType",
    "ModelError",
    "OutputError",
    "PredictionType",
    "UsageError",
    "VwliteError",
    "Workspace",
    "hash_feature",
    "pyvw",
]
