"""X as a table: a data frame, or an array for a model that was fitted on one."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from vwlite.core.errors import DataError
from vwlite.core.extras import require_extra
from vwlite.options.columns import Column, column_name
from vwlite.options.config import Config
from vwlite.readers.matrices import canonical_matrix
from vwlite.readers.tables.binding import bind, first_conventions
from vwlite.readers.tables.keyed_table import DictTable
from vwlite.readers.tables.row_objects import as_dict
from vwlite.readers.tables.schema import infer_schema, needs_categories_by_value
from vwlite.readers.tables.table import Table
from vwlite.sklearn.messages import warn_with_parameters


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def as_table(X: Any, names: Any) -> Table:
    """Return X as a table. If it does not name its columns, they must be those of the `names`."""
    require_extra("tables")
    from vwlite.readers.tables.frames import frame_table, matrix_table  # matrices need no pyarrow

    if is_frame(X):
        if not (table := frame_table("X", X)).width:
            raise DataError("X has no columns")
        return table
    if isinstance(X, list | tuple) and X and _goes_by_name(X[0], names):
        rows = DictTable("X", list(X))
        rows.warn = warn_with_parameters
        return rows
    if names is None or np.shape(X)[1:] != names.shape:
        raise DataError("the model was trained on a table, so X must have its columns")
    if issparse(X):
        X = canonical_matrix(X).tocsc()
    elif not np.ma.isMaskedArray(X):
        X = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    return matrix_table("X", X, list(names))


def _goes_by_name(row: Any, names: Any) -> bool:
    """A named tuple goes by position, as any tuple does, unless its fields say otherwise."""
    if (fields := as_dict(row)) is None:
        return False
    if not isinstance(row, tuple) or names is None or len(row) != len(names):
        return True
    places = {column_name(name): at for at, name in enumerate(names)}
    return any(places.get(column_name(field), at) != at for at, field in enumerate(fields))


def weight_column(config: Config, data: Any) -> str | None:
    """Return the name of the column that the command took importances from, if X has it."""
    columns = bind(config, data, reads_label=False) if config.weight else {}
    return next((each.name for each in columns.values() if each.role == "weight"), None)


def with_schema(config: Config, table: Table, y: Any) -> Config:
    """Add X's columns, and a label named after `y` for the command to measure the model by."""
    schema = infer_schema(config, table, warn_with_parameters)
    if any(column.role == "label" for column in schema):
        raise DataError("X has a column _label; pass it as y instead")
    name = column_name(str(getattr(y, "name", None) or "_label"))
    taken = any(column.name == name for column in schema)
    columns = tuple(map(str, [*schema, Column("label", "_label" if taken else name)]))
    # In a frame, a cast or a missing value easily gives numbers another type.
    by_value = needs_categories_by_value(table, schema) or any(
        column.role == "categorical" and table.column_type(at).holds_numbers is not False
        for at, column in enumerate(schema)
    )
    config = config.replace(columns=columns, categories_by_value=by_value)
    return config.replace(**first_conventions(config, table, reads_label=False))
