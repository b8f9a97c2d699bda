"""A Python value as the text that a CSV file would hold for it."""

from typing import Any

from vwlite.core.python_lists import LIST_TYPES
from vwlite.readers.tables.table import ColumnType

MISSING_OBJECTS = ("None", "<NA>", "NaT")  # as `str` spells them; `nan` is missing in any text
MISSING_TEXTS = ("", "nan")  # as `text_of` spells them
TEXT_TYPES = (str, bytes)  # a union would be built anew for every value
COMPOUND_TYPES = (*LIST_TYPES, dict, complex)
# Types go by name, so that their modules need not be loaded.
DURATIONS = ("timedelta", "Timedelta", "timedelta64")


def text_of(value: object) -> str | None:
    """Return None for a value that is neither a number nor text, such as a list."""
    if isinstance(value, TEXT_TYPES):
        encoded = value.encode(errors="replace") if isinstance(value, str) else value
        return encoded.decode(errors="replace")
    if isinstance(value, COMPOUND_TYPES) or getattr(value, "ndim", 0) > 0:
        return None
    return "" if (text := str(value)) in MISSING_OBJECTS else text


def type_of(value: object) -> ColumnType:
    """Describe a value as `column_type_of` would a frame's column of such values."""
    if (kind := type(value).__name__) in (*DURATIONS, "Period"):
        return ColumnType(holds_numbers=False, has_unit=True)
    return ColumnType(holds_numbers=None, has_scale=kind == "Decimal")


def text_by_value(value: Any) -> str | None:
    """Do as `text_of` does, but give a duration in seconds and a decimal no trailing zeros."""
    if (kind := type(value).__name__) in DURATIONS:
        second = type(value)(1, "s") if kind == "timedelta64" else type(value)(seconds=1)
        return repr(float(value / second))
    if kind == "Decimal":
        whole, _, fraction = f"{value or 0:f}".partition(".")  # Arrow has no -0
        return f"{whole}.{fraction}".rstrip("0").rstrip(".")
    return text_of(value)
