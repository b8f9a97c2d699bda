"""A streaming linear learner with Vowpal Wabbit's command line."""

from vwlite.core.errors import DataError, ModelError, OutputError, UsageError, VwliteError
from vwlite.core.hashing import hash_feature
from vwlite.core.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vwlite.workspace import Workspace
else:

    def __getattr__(name):
        if name != "Workspace":
            raise AttributeError(f"module 'vwlite' has no attribute {name!r}")
        from vwlite.workspace import Workspace  # it brings numpy, which the command does without

        return Workspace


__version__ = "1.0.0"
__all__ = [
    "DataError",
    "ModelError",
    "OutputError",
    "UsageError",
    "VwliteError",
    "Workspace",
    "hash_feature",
]
