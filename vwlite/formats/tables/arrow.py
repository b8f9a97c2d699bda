"""Rows through pyarrow: as a data frame, or as Parquet of any types."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vwlite.core.errors import DataError
from vwlite.core.files import Output
from vwlite.formats.tables.heading import FLOATS, TEXTS, Heading
from vwlite.formats.tables.rows import Rows

GROUP_BYTES = 8 << 20


class ArrowWriter:
    def __init__(self, output: Output, headings: tuple[Heading, ...]) -> None:
        self._file = output.as_file()
        self._writer = pq.ParquetWriter(self._file, pa.schema(headings))
        self._batches: list[pa.RecordBatch] = []
        self._bytes = 0

    def encode(self, rows: Rows) -> Iterator[pa.RecordBatch]:
        yield _record_batch(rows)

    def write(self, part: pa.RecordBatch) -> None:
        self._batches.append(part)
        self._bytes += part.get_total_buffer_size()
        if self._bytes >= GROUP_BYTES:
            self._write_group()

    def _write_group(self) -> None:
        batches, self._batches, self._bytes = self._batches, [], 0
        if batches:
            self._writer.write_table(pa.Table.from_batches(batches))

    def finish(self) -> None:
        with self._file, self._writer:
            self._write_group()


def kept_type(kinds: Iterable[pa.DataType]) -> object:
    """Return the type in which to keep a column that has these types in different files.

    Only widths are reconciled, because a double cannot hold every integer, and text can.
    """
    distinct = set(kinds) - {pa.null()}
    families = (pa.types.is_signed_integer, pa.types.is_unsigned_integer, pa.types.is_floating)
    if len(distinct) > 1 and any(all(map(is_in, distinct)) for is_in in families):
        distinct = {max(distinct, key=attrgetter("bit_width"))}
    kind = distinct.pop() if len(distinct) == 1 else pa.null()
    can_return = (  # from their text
        *(pa.types.is_integer, pa.types.is_float32, pa.types.is_float64, pa.types.is_boolean),
        *(pa.types.is_decimal, pa.types.is_date, pa.types.is_timestamp),
    )
    return kind if any(test(kind) for test in can_return) else TEXTS


def _record_batch(rows: Rows) -> pa.RecordBatch:
    schema = pa.schema(rows.headings)
    columns = [_column(rows, at, field.type) for at, field in enumerate(schema)]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def frame_like(
    frame: Any, headings: tuple[Heading, ...], parts: Iterable[Rows], kept: Sequence[pa.Array] = ()
) -> Any:
    """Return the rows as a pandas or Polars frame if `frame` is one, and else as Arrow's.

    The frame's own `kept` columns replace the first ones, so that they keep their types.
    """
    table = pa.Table.from_batches(map(_record_batch, parts), pa.schema(headings))
    for at, column in enumerate(kept):
        table = table.set_column(at, headings[at].name, column)
    if hasattr(frame, "iloc"):
        return table.to_pandas()
    return type(frame)(table) if hasattr(frame, "to_series") else table


def _column(rows: Rows, at: int, kind: pa.DataType) -> pa.Array:
    if rows.headings[at].type is FLOATS:
        return pa.Array.from_buffers(kind, len(rows), list(map(pa.py_buffer, rows.floats(at))))
    buffers = list(map(pa.py_buffer, rows.texts(at)))
    texts = pa.Array.from_buffers(pa.large_string(), len(rows), buffers)
    try:
        texts.validate(full=True)
    except pa.ArrowInvalid:  # a tag or a feature's name need not be UTF-8
        texts = pa.array(rows.values(at), pa.large_string())
    try:
        return texts if kind == texts.type else texts.cast(kind)
    except pa.ArrowInvalid as error:
        name = rows.headings[at].name
        raise DataError(f"the column {name} has a value that does not fit: {error}") from None
