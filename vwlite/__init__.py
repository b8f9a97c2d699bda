"""A streaming linear learner with Vowpal Wabbit's command line."""

from vwlite.core.errors import DataError, ModelError, OutputError, UsageError, VwliteError
from vwlite.core.hashing import hash_feature

__version__ = "1.0.0"
__all__ = [
    "DataError",
    "ModelError",
    "OutputError",
    "UsageError",
    "VwliteError",
    "hash_feature",
]
