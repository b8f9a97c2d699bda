"""All that is asked of pyarrow: quoted CSV, Parquet and data frames. It is slow to import."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.csv

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.table import SAMPLE_ROWS, Piece, Wanted

PIECE_CELLS = 1 << 17

Batches = Callable[[list[str], int], Iterable[Any]]  # some columns, by at most so many rows


def split_csv(
    text: Buffer, separator: str, quotes: bool, width: int, rows: int, positions: Iterable[int]
) -> dict[int, Cells]:
    """Some columns of text that `Records` has been over. Every cell stays text."""
    pa.enable_signal_handlers(False)  # a run stops itself, where it can save its work
    kept = list(map(str, positions))
    table = pa.csv.read_csv(
        pa.py_buffer(text),
        pa.csv.ReadOptions(
            use_threads=False, block_size=len(text) + 1, column_names=list(map(str, range(width)))
        ),
        pa.csv.ParseOptions(
            delimiter=separator, quote_char='"' if quotes else False, newlines_in_values=True
        ),
        pa.csv.ConvertOptions(
            include_columns=kept, column_types=dict.fromkeys(kept, pa.large_binary())
        ),
    )
    [columns] = table.slice(0, rows).combine_chunks().to_batches()
    return {int(name): _text_cells(columns.column(name)) for name in kept}


class TypedTable:
    """A Table whose columns have types of their own."""

    title_lines = 0

    def __init__(self, name: str, schema: Any, batches: Batches) -> None:
        self.name = name
        self.header: list[str] | None = schema.names
        self.width = len(schema)
        self._schema = schema
        self._batches = batches

    def stores_numbers(self, position: int) -> bool:
        return _is_number(self._schema.field(position).type)

    def sample(self, wanted: Wanted) -> Piece:
        batches, rows = [], 0
        for batch in self._read(wanted, SAMPLE_ROWS):
            batches.append(batch)
            if (rows := rows + len(batch)) >= SAMPLE_ROWS:
                break
        table = pa.Table.from_batches(batches) if batches else self._schema.empty_table()
        return self._piece(table.slice(0, SAMPLE_ROWS), wanted)

    def pieces(self, wanted: Wanted) -> Iterator[Callable[[], Piece]]:
        for batch in self._read(wanted, max(PIECE_CELLS // max(len(wanted), 1), 256)):
            yield partial(self._piece, batch, wanted)

    def _read(self, wanted: Wanted, rows: int) -> Iterator[Any]:
        try:
            yield from self._batches([self._schema.field(at).name for at in wanted], rows)
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"{self.name} is truncated or damaged ({error})") from error

    def _piece(self, rows: Any, wanted: Wanted) -> Piece:
        cells = {at: self._cells(rows, self._schema.field(at), wanted[at]) for at in wanted}
        lines = Buffer(array("I", range(1, len(rows) + 1)))
        return Piece(cells, lines, [], len(rows), rows.nbytes)

    def _cells(self, rows: Any, field: Any, as_numbers: bool) -> Cells:
        column = rows.column(field.name)
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        if as_numbers and (_is_number(field.type) or pa.types.is_boolean(field.type)):
            column = column.cast(pa.float64(), safe=False)
            column = column.fill_null(math.nan) if column.null_count else column
            return Cells(_items(column, len(column)))
        try:
            column = column.cast(pa.large_string())
        except pa.ArrowException:
            raise DataError(
                f"{self.name}: the column {field.name!r} holds {field.type}, "
                "which is neither numbers nor text; leave it out with --drop"
            ) from None
        return _text_cells(column.fill_null("") if column.null_count else column)


def parquet_table(name: str, file: Any) -> TypedTable:
    from pyarrow.parquet import ParquetFile

    try:
        parquet = ParquetFile(file, pre_buffer=False, buffer_size=1 << 16)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{name} is not a Parquet file, or is damaged ({error})") from error
    return TypedTable(
        name,
        parquet.schema_arrow,
        lambda names, rows: parquet.iter_batches(rows, columns=names, use_threads=False),
    )


def frame_table(name: str, frame: Any) -> TypedTable:
    """From a pandas, Polars or Arrow table, or a dict of columns."""
    try:
        if hasattr(frame, "iloc"):
            table = pa.Table.from_pandas(frame.rename(columns=str), preserve_index=False)
        else:
            table = pa.table(frame)
    except (pa.ArrowException, ValueError) as error:
        raise DataError(f"{name} needs columns of one type and one name each: {error}") from error
    return TypedTable(name, table.schema, lambda names, rows: table.select(names).to_batches(rows))


def _is_number(kind: Any) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _text_cells(column: Any) -> Cells:
    if not len(column):
        return Cells(b"", bytes(8))
    return Cells(column.buffers()[2] or b"", _items(column, len(column) + 1))


def _items(column: Any, count: int) -> Any:
    """A column's doubles, or its text's offsets."""
    return column.buffers()[1].slice(8 * column.offset, 8 * count) if count else b""
