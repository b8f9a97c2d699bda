"""A Python value as the text that a CSV file would hold for it."""

import json
import re
from typing import Any

from vwlite.readers.tables.table import ColumnType

MISSING_OBJECTS = ("None", "<NA>", "NaT")  # as `str` spells them; `nan` is missing in any text
LIST_TYPES = (list, tuple, set, frozenset, range)
COMPOUND_TYPES = (*LIST_TYPES, dict, complex)
# Types go by name, so that their modules need not be loaded.
DURATIONS = ("timedelta", "Timedelta", "timedelta64")
_BARE = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?|true|false")
_CONTROL = re.compile(CONTROLS := r"[\x00-\x1f]")


def text_of(value: object) -> str | None:
    """Return None for a value that is neither a number nor text, such as a list."""
    if isinstance(value, str | bytes):
        encoded = value.encode(errors="replace") if isinstance(value, str) else value
        return encoded.decode(errors="replace")
    if isinstance(value, COMPOUND_TYPES) or getattr(value, "ndim", 0) > 0:
        return None
    return "" if str(value) in MISSING_OBJECTS else str(value)


def is_list(value: object) -> bool:
    return isinstance(value, LIST_TYPES) or getattr(value, "ndim", 0) == 1


def item_texts(values: Any) -> list[str] | None:
    """Return the texts of a list's items but the missing ones, or None if it is nested."""
    texts = []
    for item in in_order(values):
        if (text := text_of(item)) is None:
            return None
        if isinstance(item, str | bytes):
            texts.append(text)
        elif text not in ("", "nan"):
            texts.append(text.lower() if text in ("True", "False") else text.removesuffix(".0"))
    return texts


def list_text(value: object) -> str | None:
    """Return a list of texts and numbers as a JSON array, or None for any other value."""
    if not is_list(value) or (texts := item_texts(value)) is None:
        return None
    are_numbers = not any(isinstance(item, str | bytes) for item in in_order(value))
    if are_numbers and all(map(_BARE.fullmatch, texts)):
        return f"[{','.join(texts)}]"
    return json_text([_CONTROL.sub(" ", text) for text in texts])


def json_text(value: object) -> str:
    def plain(other: Any) -> object:
        return in_order(other) if is_list(other) else getattr(other, "tolist", other.__str__)()

    text = json.dumps(
        value, default=plain, skipkeys=True, ensure_ascii=False, separators=(",", ":")
    )
    return text.encode(errors="replace").decode()


def in_order(values: Any) -> list[object]:
    """A set is sorted, so that every run finds the same."""
    return sorted(values, key=str) if isinstance(values, set | frozenset) else list(values)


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
