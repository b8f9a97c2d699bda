"""A Python value as the text that a CSV file would hold for it."""

from typing import Any

from vwlite.readers.tables.table import ColumnType

MISSING_OBJECTS = ("None", "<NA>", "NaT")  # as `str` spells them; `nan` is missing in any text
COMPOUND_TYPES = (list, tuple, set, dict, complex)
DURATIONS = ("timedelta", "Timedelta")  # types go by name, so that their modules need not be loaded


def text_of(value: object) -> str | None:
    """Return None for a value that is neither a number nor text, such as a list."""
    if isinstance(value, str | bytes):
        encoded = value.encode(errors="replace") if isinstance(value, str) else value
        return encoded.decode(errors="replace")
    if isinstance(value, COMPOUND_TYPES) or getattr(value, "ndim", 0) > 0:
        return None
    return "" if str(value) in MISSING_OBJECTS else str(value)


def list_text(value: Any) -> str | None:
    """Return None for anything but a list of numbers and texts. Missing items are left out."""
    if not isinstance(value, list | tuple | set) and getattr(value, "ndim", 0) != 1:
        return None
    texts = []
    for item in sorted(value, key=str) if isinstance(value, set) else value:  # alike in every run
        if (text := text_of(item)) is None:
            return None
        if isinstance(item, str | bytes):
            texts.append(f'"{text}"')
        elif text not in ("", "nan"):
            texts.append(text)
    return f"[{','.join(texts)}]"


def type_of(value: object) -> ColumnType:
    """Describe a value as `column_type_of` would a frame's column of such values."""
    if (kind := type(value).__name__) in (*DURATIONS, "Period"):
        return ColumnType(holds_numbers=False, has_unit=True)
    return ColumnType(holds_numbers=None, has_scale=kind == "Decimal")


def text_by_value(value: Any) -> str | None:
    """Do as `text_of` does, but give a duration in seconds and a decimal no trailing zeros."""
    if (kind := type(value).__name__) in DURATIONS:
        return repr(value / type(value)(seconds=1))
    if kind == "Decimal":
        whole, _, fraction = f"{value:f}".partition(".")
        return f"{whole}.{fraction}".rstrip("0").rstrip(".")
    return text_of(value)
