"""Periods and intervals, which Arrow knows only once pandas has told it of them."""

import pyarrow as pa


def unknown_pandas_types(schema: pa.Schema) -> set[int]:
    """Return the positions of the periods and intervals that Arrow has read as bare numbers."""
    names = ((field.metadata or {}).get(b"ARROW:extension:name", b"") for field in schema)
    return {at for at, name in enumerate(names) if name.startswith(b"pandas.")}


def register_pandas_types() -> bool:
    """Have Arrow know those types in the files that it opens next, unless there is no pandas."""
    try:
        import pandas as pd  # slow to import
    except ImportError:
        return False
    pa.array(pd.array([], "period[D]"))  # pandas registers them all at its first conversion
    return True
