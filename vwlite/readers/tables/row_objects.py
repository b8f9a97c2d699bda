"""The objects that Python programs keep a row in, as dicts."""

from collections.abc import Mapping
from typing import Any


def as_dict(row: Any) -> dict[Any, Any] | None:
    """Return the fields of a mapping, named tuple, dataclass, pydantic model or row of sqlite3.
    Return None for anything else, and for such an object that is a collection of rows."""
    kind = type(row)  # a frame has an attribute for each of its columns
    if isinstance(row, Mapping) or (kind.__module__, kind.__name__) == ("sqlite3", "Row"):
        return dict(row)
    if hasattr(kind, "_asdict"):
        return None if all(isinstance(each, Mapping) for each in row) else dict(row._asdict())
    if hasattr(kind, "model_dump"):
        return dumped if isinstance(dumped := row.model_dump(), dict) else None
    if hasattr(kind, "__dataclass_fields__") and not hasattr(kind, "__iter__"):
        from dataclasses import fields  # slow to import, unless the caller has done so

        return {each.name: getattr(row, each.name) for each in fields(row)}
    return None
