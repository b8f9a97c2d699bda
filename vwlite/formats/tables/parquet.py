"""Rows as a Parquet file, uncompressed, with a dictionary for each column whose values repeat.

Importing pyarrow takes as long as predicting a million rows, so it writes only a table that keeps
the types of Parquet input, which has loaded it already. Fields are numbered as in parquet.thrift.
"""

from vwlite.core.buffer import Buffer
from vwlite.core.files import Output
from vwlite.core.typing import Any
from vwlite.formats.tables.heading import FLOATS, TEXTS, Heading
from vwlite.formats.tables.row_group import ColumnChunk, PhysicalType, RowGroup
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.thrift import Long, encoded, varint
from vwlite.formats.tables.writer import TableWriter

GROUP_BYTES = 4 << 20  # before encoding; more makes a smaller file, but a longer wait at the end
MAGIC = b"PAR1"
PLAIN, RLE, RLE_DICTIONARY = 0, 3, 8
DATA_PAGE, DICTIONARY_PAGE = 0, 2
OPTIONAL, UTF8, UNCOMPRESSED = 1, 0, 0
_TYPES = {
    FLOATS: PhysicalType.FLOAT,
    TEXTS: PhysicalType.BYTE_ARRAY,
    "float64": PhysicalType.DOUBLE,
    "int64": PhysicalType.INT64,
    "bool": PhysicalType.BOOLEAN,
}


def parquet_writer(output: Output, headings: tuple[Heading, ...]) -> TableWriter:
    if all(isinstance(heading.type, str) for heading in headings):
        return _DirectWriter(output, headings)
    from vwlite.formats.tables.arrow import ArrowWriter

    return ArrowWriter(output, headings)


class _DirectWriter:
    def __init__(self, output: Output, headings: tuple[Heading, ...]) -> None:
        self._output = output
        self._group = RowGroup(ColumnChunk(each.name, _TYPES[each.type]) for each in headings)
        self._pages = Buffer()  # of a whole group, since one large write is quicker than many
        self._groups: list[bytes] = []  # for the footer; as dicts they would fill much memory
        self._rows = self._written_rows = 0  # of the group at hand, and of those before it
        output.write(MAGIC)

    def write(self, rows: Rows) -> None:
        self._group.add(rows)
        self._rows += len(rows)
        if self._group.size() >= GROUP_BYTES:
            self._write_group()

    def _write_group(self) -> None:
        rows, self._rows = self._rows, 0
        self._group.encode()
        self._pages.resize(0)
        chunks = [self._add_chunk(chunk, rows) for chunk in self._group.chunks]
        self._output.write(memoryview(self._pages))
        self._groups.append(encoded({1: chunks, 2: Long(len(self._pages)), 3: Long(rows)}))
        self._written_rows += rows

    def _add_chunk(self, chunk: ColumnChunk, rows: int) -> dict[int, Any]:
        """Add a column's data page, after any dictionary. Return what the footer says of them."""
        start, values = self._offset(), chunk.values
        encodings, offsets = [PLAIN, RLE], {9: start}
        if chunk.indices:
            self._add_page(DICTIONARY_PAGE, {7: {1: chunk.value_count, 2: PLAIN}}, b"", values)
            encodings.insert(0, RLE_DICTIONARY)
            values, offsets = chunk.indices, {9: self._offset(), 11: start}
        levels = varint(len(chunk.present) << 1 | 1) + bytes(chunk.present)  # one bit-packed run
        header = {5: {1: rows, 2: encodings[0], 3: RLE, 4: RLE}}
        self._add_page(DATA_PAGE, header, len(levels).to_bytes(4, "little") + levels, values)
        chunk.clear()
        size = Long(self._offset() - start)
        facts = {1: int(chunk.kind), 2: encodings, 3: [chunk.name], 4: UNCOMPRESSED, 5: Long(rows)}
        return {2: start, 3: {**facts, 6: size, 7: size, **offsets}}

    def _add_page(self, kind: int, header: dict[int, Any], levels: bytes, values: Buffer) -> None:
        size = len(levels) + len(values)
        self._pages.add(encoded({1: kind, 2: size, 3: size, **header}) + levels)
        self._pages.add(values)

    def _offset(self) -> Long:
        return Long(self._output.size + len(self._pages))

    def finish(self) -> None:
        if self._rows:
            self._write_group()
        schema: list[dict[int, Any]] = [{4: "schema", 5: len(self._group.chunks)}]
        for chunk in self._group.chunks:
            annotation = {6: UTF8} if chunk.kind == PhysicalType.BYTE_ARRAY else {}
            schema.append({1: int(chunk.kind), 3: OPTIONAL, 4: chunk.name, **annotation})
        rows = Long(self._written_rows)
        footer = encoded({1: 1, 2: schema, 3: rows, 4: self._groups, 6: "vwlite"})
        self._output.write(footer + len(footer).to_bytes(4, "little") + MAGIC)
