"""Rows as a Parquet file, uncompressed, with a dictionary for each column whose values repeat.

Importing pyarrow takes as long as predicting a million rows, so it writes only a table that keeps
the types of Parquet input, which has loaded it already.
"""

from collections.abc import Iterator

from vwlite.core.files import Output
from vwlite.formats.tables.heading import FLOATS, TEXTS, Heading
from vwlite.formats.tables.pages import PageWriter
from vwlite.formats.tables.row_group import ColumnChunk, PhysicalType, RowGroup
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.writer import TableWriter

GROUP_BYTES = 4 << 20  # before encoding; more makes a smaller file, but a longer wait at the end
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
        self._group = RowGroup(ColumnChunk(each.name, _TYPES[each.type]) for each in headings)
        self._pages = PageWriter(output, self._group)

    def encode(self, rows: Rows) -> Iterator[Rows]:
        yield rows  # since how a column is encoded depends on the rows before

    def write(self, part: Rows) -> None:
        self._group.add(part)
        if self._group.size() >= GROUP_BYTES:
            self._pages.write_group()

    def finish(self) -> None:
        self._pages.write_group()
        self._pages.write_footer()
