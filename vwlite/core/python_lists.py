"""What a Python caller may give where a list is wanted."""

from typing import Any

LIST_TYPES: tuple[type, ...] = (list, tuple, set, frozenset, range, type({}.keys()))


def is_list(value: object) -> bool:
    return isinstance(value, LIST_TYPES) or getattr(value, "ndim", 0) == 1


def in_order(values: Any) -> list[object]:
    """A set is sorted, so that every run finds the same."""
    return sorted(values, key=str) if isinstance(values, set | frozenset) else list(values)


def each_use(values: Any) -> list[Any]:
    """Return the value for each use of an option, with any parts joined as the command has them."""
    return [comma_joined(each) if is_list(each) else each for each in in_order(values)]


def comma_joined(parts: Any) -> str:
    if is_list(parts):
        return ",".join(map(comma_joined, in_order(parts)))
    return str(parts).lower() if isinstance(parts, bool) else str(parts)  # as a table has it
