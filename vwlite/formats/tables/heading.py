"""What a table says of each of its columns."""

from vwlite.core.typing import Any, NamedTuple

FLOATS, TEXTS = "float32", "large_string"
TYPES: dict[type, object] = {float: "float64", int: "int64", bool: "bool", str: TEXTS}


class Heading(NamedTuple):
    name: str
    type: Any = TEXTS  # Arrow's, or its name; every type but FLOATS is held as text
