"""The errors that a user can cause. Each message is complete in itself."""


class VwliteError(Exception):
    """The base of vwlite's errors."""


class UsageError(VwliteError, ValueError):
    """Options that are unknown, impossible, or do not go together."""


class DataError(VwliteError, ValueError):
    """Input that cannot be read or learned from."""


class ModelError(VwliteError):
    """A model that cannot be loaded, saved or used as asked."""


class OutputError(VwliteError):
    """A file that cannot be written."""
