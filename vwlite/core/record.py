"""A base for the declarations that every run loads, such as options and the registry's entries."""

from vwlite.core.typing import Any, Self, dataclass_transform


@dataclass_transform()
class Record:
    """A subclass annotates its fields, as a dataclass does, and the type checker holds callers to
    them. A dataclass or a named tuple compiles code for each class, which slows the start.

    A record equals only itself, so values that are compared or stored are named tuples.
    """

    def __init__(self, *values: Any, **named: Any) -> None:
        vars(self).update(zip(type(self).__annotations__, values, strict=False), **named)

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)
