"""The errors that a user can cause. Each message is complete in itself."""


class VwliteError(Exception):
    """Every error of vwlite derives from this."""


class UsageError(VwliteError, ValueError):
    """Options are unknown, impossible, or do not go together."""


class DataError(VwliteError, ValueError):
    """Input cannot be read or learned from."""


class ModelError(VwliteError):
    """A model cannot be loaded, saved or used as asked."""


class OutputError(VwliteError):
    """A file cannot be written."""
