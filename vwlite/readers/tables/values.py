"""A Python value as the text that a CSV file would hold for it."""

MISSING_OBJECTS = ("None", "<NA>", "NaT")  # as `str` spells them; `nan` is missing in any text
COMPOUND_TYPES = (list, tuple, set, dict, complex)


def text_of(value: object) -> str | None:
    """Return None for a value that is neither a number nor text, such as a list."""
    if isinstance(value, str | bytes):
        encoded = value.encode(errors="replace") if isinstance(value, str) else value
        return encoded.decode(errors="replace")
    if isinstance(value, COMPOUND_TYPES) or getattr(value, "ndim", 0) > 0:
        return None
    return "" if str(value) in MISSING_OBJECTS else str(value)
