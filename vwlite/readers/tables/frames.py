"""A table in memory as a Table. A column is converted only when it is first needed, so one that
is dropped may hold anything."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vwlite.core.errors import DataError
from vwlite.core.python_lists import is_list
from vwlite.readers.matrices import Matrix
from vwlite.readers.tables.arrow_cells import column_type_of, size_of, without_views
from vwlite.readers.tables.list_values import item_texts
from vwlite.readers.tables.table import ColumnType
from vwlite.readers.tables.typed_table import Slice, TypedTable, pandas_index, rows_per_chunk
from vwlite.readers.tables.values import MISSING_OBJECTS, MISSING_TEXTS, text_of


class FrameTable(TypedTable):
    def __init__(
        self,
        name: str,
        header: list[str],
        rows: int,
        column_at: Callable[[int], Any],
        incidental: Collection[int] = (),
    ) -> None:
        super().__init__(name, header, incidental)
        self._rows, self._column_at = rows, column_at
        self._converted: dict[int, Any] = {}
        self._mixed: set[int] = set()

    def __len__(self) -> int:
        return self._rows

    def column_type(self, position: int) -> ColumnType:
        kind = self._column(position).type
        return ColumnType(holds_numbers=None) if position in self._mixed else column_type_of(kind)

    def arrow_column(self, position: int) -> pa.Array:
        return self._column(position).slice(0, self._rows)

    def _slices(self, positions: list[int]) -> Iterator[Slice]:
        columns = list(map(self._column, positions))
        row_bytes = sum(map(size_of, columns)) / max(self._rows, 1)
        step = rows_per_chunk(len(columns), row_bytes)
        for start in range(0, self._rows, step):
            rows = min(step, self._rows - start)
            yield Slice(rows, int(rows * row_bytes), partial(_sliced, columns, start, rows))

    def _column(self, position: int) -> Any:
        if position not in self._converted:
            column = self._column_at(position)
            if hasattr(column, "sparse"):
                column = _SparseColumn.of_series(column, partial(self._to_arrow, position))
            elif not isinstance(column, _SparseColumn | pa.ChunkedArray):
                column = self._to_arrow(position, column)
            self._converted[position] = without_views(column)
        return self._converted[position]

    def _to_arrow(self, position: int, values: Any) -> Any:
        """Convert a column. Values of several types become their text, as in a CSV file."""
        try:
            if hasattr(values, "to_arrow"):
                return values.to_arrow()
            if hasattr(values, "cat") and getattr(values.cat.categories, "tz", None):
                values = values.astype(values.cat.categories.dtype)  # or older Arrow drops the zone
            if not _is_coerced(column := pa.array(values, from_pandas=True), values):
                return column
        except MemoryError:
            raise
        except (pa.ArrowException, OverflowError, TypeError, ValueError):
            pass
        if (lists := _as_lists(values)) is not None:
            return lists
        self._mixed.add(position)
        return pa.array([self._text(position, value) for value in values], pa.large_string())

    def _text(self, position: int, value: object) -> str:
        if (text := text_of(value)) is None:
            raise self._unusable(position, type(value).__name__)
        return text


def frame_table(name: str, frame: Any) -> FrameTable:
    """Open a pandas, Polars or Arrow table."""
    if hasattr(frame, "iloc"):
        header = list(map(str, frame.columns))
        table = FrameTable(name, header, len(frame), lambda at: frame.iloc[:, at])
        table.index = list(map(str, filter(None, getattr(frame.index, "names", ()))))
        return table
    if hasattr(frame, "to_series"):
        return FrameTable(name, frame.columns, len(frame), partial(_polars_column, frame))
    if type(frame).__name__ == "LazyFrame":
        raise DataError(f"{name} is lazy, and has no rows yet; give what its collect() returns")
    try:  # older versions of Arrow crash in copying a table of their own that has string views
        arrow = frame if isinstance(frame, pa.Table) else pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise DataError(f"{name} must be a pandas, Polars or Arrow table: {error}") from error
    return FrameTable(
        name, arrow.schema.names, len(arrow), arrow.column, pandas_index(arrow.schema)
    )


def matrix_table(name: str, matrix: Matrix, header: list[str]) -> FrameTable:
    """Open a numpy array, which may be masked, or a CSC matrix in canonical format."""

    def column_at(position: int) -> Any:
        if not isinstance(matrix, np.ndarray):
            span = slice(*matrix.indptr[position : position + 2])
            values = np.append(matrix.data[span], matrix.dtype.type(0))
            return _SparseColumn(matrix.indices[span], pa.array(values))
        column = matrix[:, position]
        return column.tolist() if np.ma.is_masked(column) else np.asarray(column)

    return FrameTable(name, header, matrix.shape[0], column_at)


def _is_coerced(column: pa.Array, values: Any) -> bool:
    """Return whether Arrow forced dates, times of different zones, or numbers into one type,
    or gave sets an order that differs from run to run."""
    if getattr(values, "dtype", "O") != "O":
        return False
    if not pa.types.is_temporal(column.type):
        return pa.types.is_list(column.type) and set in map(type, values)
    present = compress(values, column.is_valid().to_pylist())
    return len({(type(each), repr(getattr(each, "tzinfo", None))) for each in present}) > 1


def _as_lists(values: Any) -> pa.Array | None:
    """Convert a column of lists whose items have several types. Return None for any other."""
    lists = []
    for value in values:
        texts = item_texts(value) if is_list(value) else None
        if texts is None and text_of(value) not in MISSING_TEXTS:
            return None
        lists.append(texts)
    return pa.array(lists, pa.list_(pa.large_string())) if any(lists) else None


def _polars_column(frame: Any, position: int) -> Any:
    series = frame.to_series(position)
    return series.to_list() if series.dtype.is_object() else series  # Arrow would get addresses


def _sliced(columns: Sequence[pa.Array], start: int, rows: int) -> list[pa.Array]:
    return [column.slice(start, rows) for column in columns]


class _SparseColumn:
    """The column is made dense only a slice at a time."""

    def __init__(self, rows: NDArray[np.integer], values: Any) -> None:
        """Take the values of some rows, in rising order, and after them that of all others."""
        self._rows, self._values = rows, values
        self.type, self.nbytes = values.type, values.nbytes

    @classmethod
    def of_series(cls, series: Any, to_arrow: Callable[[Any], Any]) -> "_SparseColumn":
        stored, fill = series.sparse.sp_values, series.sparse.fill_value
        if str(fill) in (*MISSING_OBJECTS, "nan"):
            values = to_arrow(stored)
            values = pa.concat_arrays([values, pa.nulls(1, values.type)])
        else:
            values = to_arrow(np.append(stored, np.array(fill, stored.dtype)))
        return cls(series.array.sp_index.to_int_index().indices, values)

    def slice(self, start: int, rows: int) -> Any:
        first, last = self._rows.searchsorted(np.array([start, start + rows], self._rows.dtype))
        places = np.full(rows, len(self._rows))
        places[self._rows[first:last] - start] = np.arange(first, last)
        return self._values.take(places)
