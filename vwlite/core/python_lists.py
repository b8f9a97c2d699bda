"""What a Python caller may give where a list is wanted."""

from typing import Any

LIST_TYPES = (list, tuple, set, frozenset, range)


def is_list(value: object) -> bool:
    return isinstance(value, LIST_TYPES) or getattr(value, "ndim", 0) == 1


def in_order(values: Any) -> list[object]:
    """A set is sorted, so that every run finds the same."""
    return sorted(values, key=str) if isinstance(values, set | frozenset) else list(values)
