"""Rows as a Parquet file, uncompressed, with a page for each column of each row group.

Importing pyarrow takes as long as predicting a million rows, so it writes only a table that keeps
the types of Parquet input, which has loaded it already. Fields are numbered as in parquet.thrift.
"""

from vwlite.core.files import Output
from vwlite.core.typing import Any
from vwlite.formats.tables.heading import FLOATS, TEXTS, Heading
from vwlite.formats.tables.plain_page import PhysicalType, PlainPage, add_rows
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.thrift import Long, encoded, varint
from vwlite.formats.tables.writer import TableWriter

GROUP_BYTES = 8 << 20
MAGIC = b"PAR1"
PLAIN, RLE, OPTIONAL, UTF8, DATA_PAGE, UNCOMPRESSED = 0, 3, 1, 0, 0, 0
_TYPES = {
    FLOATS: PhysicalType.FLOAT,
    TEXTS: PhysicalType.BYTE_ARRAY,
    "float64": PhysicalType.DOUBLE,
    "int64": PhysicalType.INT64,
    "bool": PhysicalType.BOOLEAN,
}


def parquet_writer(output: Output, headings: tuple[Heading, ...]) -> TableWriter:
    if all(isinstance(heading.type, str) for heading in headings):
        return _PlainWriter(output, headings)
    from vwlite.formats.tables.arrow import ArrowWriter

    return ArrowWriter(output, headings, GROUP_BYTES)


class _PlainWriter:
    def __init__(self, output: Output, headings: tuple[Heading, ...]) -> None:
        self._output = output
        self._pages = [PlainPage(each.name, _TYPES[each.type]) for each in headings]
        self._groups: list[dict[int, Any]] = []
        self._rows = 0  # of the group at hand
        output.write(MAGIC)

    def write(self, rows: Rows) -> None:
        add_rows(self._pages, rows)
        self._rows += len(rows)
        if sum(len(page.present) + len(page.values) for page in self._pages) >= GROUP_BYTES:
            self._write_group()

    def _write_group(self) -> None:
        chunks, first, rows = [], self._output.size, Long(self._rows)
        for page in self._pages:
            start = Long(self._output.size)
            self._write_page(page)
            size = Long(self._output.size - start)
            facts = {1: int(page.kind), 2: [PLAIN, RLE], 3: [page.name], 4: UNCOMPRESSED, 5: rows}
            chunks.append({2: start, 3: {**facts, 6: size, 7: size, 9: start}})
        self._groups.append({1: chunks, 2: Long(self._output.size - first), 3: rows})
        self._rows = 0

    def _write_page(self, page: PlainPage) -> None:
        levels = varint(len(page.present) << 1 | 1) + bytes(page.present)  # one bit-packed run
        size = 4 + len(levels) + len(page.values)
        header = {1: DATA_PAGE, 2: size, 3: size, 5: {1: self._rows, 2: PLAIN, 3: RLE, 4: RLE}}
        self._output.write(encoded(header) + len(levels).to_bytes(4, "little") + levels)
        self._output.write(memoryview(page.values))
        page.clear()

    def finish(self) -> None:
        if self._rows:
            self._write_group()
        schema: list[dict[int, Any]] = [{4: "schema", 5: len(self._pages)}]
        for page in self._pages:
            annotation = {6: UTF8} if page.kind == PhysicalType.BYTE_ARRAY else {}
            schema.append({1: int(page.kind), 3: OPTIONAL, 4: page.name, **annotation})
        rows = Long(sum(group[3] for group in self._groups))
        footer = encoded({1: 1, 2: schema, 3: rows, 4: self._groups, 6: "vwlite"})
        self._output.write(footer + len(footer).to_bytes(4, "little") + MAGIC)
