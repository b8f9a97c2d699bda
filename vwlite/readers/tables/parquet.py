"""A Parquet file as a Table, with a column for each `name=value` folder above it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from vwlite.core.errors import DataError
from vwlite.options.columns import column_name
from vwlite.options.config import Config
from vwlite.readers.datasets import Partition
from vwlite.readers.streams import ByteStream, reporting_damage
from vwlite.readers.tables.arrow_cells import cells_of, column_type_of
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.pandas_types import register_pandas_types, unknown_pandas_types
from vwlite.readers.tables.table import AS_TEXT, ColumnType, Selection
from vwlite.readers.tables.typed_table import (
    WITH_DROP,
    Slice,
    TypedTable,
    pandas_index,
    rows_per_chunk,
)

PANDAS_WORDS = ("categorical", "unicode", "object")  # types whose values only look like numbers
FIRST_TEXT_ROWS = 16
MOST_TEXT_ROWS = 4096  # which bounds the chunk in which short texts give way to long ones


class ParquetTable(TypedTable):
    def __init__(
        self, config: Config, name: str, file: ByteStream, partitions: Sequence[Partition] = ()
    ) -> None:
        state = "not a Parquet file, is damaged, or has a type that pyarrow cannot read"
        with reporting_damage(name, state=state):
            self._file, schema = _open(file)
            if (unknown := unknown_pandas_types(schema)) and register_pandas_types():
                (self._file, schema), unknown = _open(file), set()
            self._schema, self._unknown_types = schema, unknown
            incidental = pandas_index(schema)
        self.index = [schema.names[at] for at in incidental]
        stored = set(map(column_name, schema.names))
        added = [each for each in partitions if column_name(each.name) not in stored]
        self._partitions = dict(enumerate(added, len(schema)))
        incidental |= {at for at, each in self._partitions.items() if each.is_incidental}
        super().__init__(name, [*schema.names, *(each.name for each in added)], incidental)

    def column_type(self, position: int) -> ColumnType:
        if position in self._unknown_types:
            return ColumnType(holds_numbers=False, has_unit=True)
        if position not in self._partitions:
            return column_type_of(self._schema.field(position).type)
        partition = self._partitions[position]
        for column in (self._schema.pandas_metadata or {}).get("columns", []):
            if column.get("name") == partition.name and column.get("pandas_type") in PANDAS_WORDS:
                return ColumnType(holds_numbers=False)
        stats = cells_of(pa.array(partition.all_values, pa.large_string()), AS_TEXT).stats()
        return ColumnType(holds_numbers=0 < stats.present == stats.numbers + stats.truths)

    def arrow_type(self, position: int) -> pa.DataType:
        return pa.string() if position in self._partitions else self._schema.field(position).type

    def _cells(
        self, wanted: Selection, columns: Sequence[pa.Array], way_out: str = WITH_DROP
    ) -> dict[int, Cells]:
        for at in (at for at in self._unknown_types if at in wanted and wanted[at].by_value):
            raise DataError(
                f"{self.name}: the column {self.header[at]!r} has one of pandas' own types; "
                f"install pandas, or leave it out {way_out}"
            )
        return super()._cells(wanted, columns, way_out)

    def _slices(self, positions: list[int]) -> Iterator[Slice]:
        names = [self.header[at] for at in dict.fromkeys(positions) if at not in self._partitions]
        for name in names:
            if len(self._schema.get_all_field_indices(name)) > 1:  # pyarrow reads columns by name
                raise DataError(f"{self.name} has more than one column {name}; rename one")
        with reporting_damage(self.name):
            for batch, byte_count in self._batches(names, len(positions)):
                yield Slice(len(batch), byte_count, partial(self._columns, batch, positions))

    def _columns(self, batch: pa.RecordBatch, positions: list[int]) -> list[pa.Array]:
        stored = dict(zip(batch.schema.names, batch.columns, strict=True))
        return [
            pa.repeat(self._partitions[at].value, len(batch))
            if at in self._partitions
            else stored[self.header[at]]
            for at in positions
        ]

    def _batches(self, names: list[str], width: int) -> Iterator[tuple[pa.RecordBatch, int]]:
        """Yield batches and their sizes. Where there is text, each sizes the next, because a
        file's metadata counts a repeated text only once."""
        file, texts = self._file, self._text_columns(names)
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        ends = list(accumulate(group.num_rows for group in groups))
        stored_row_bytes = [
            sum(group.column(at).total_uncompressed_size for at in texts) / max(group.num_rows, 1)
            for group in groups
        ]
        done, rows = 0, FIRST_TEXT_ROWS if texts else rows_per_chunk(width, 0)
        for batch in file.iter_batches(rows, columns=names, use_threads=False):
            done += len(batch)
            yield batch, (byte_count := batch.nbytes)
            if texts:
                ahead = slice(
                    bisect_right(ends, done), bisect_right(ends, done + MOST_TEXT_ROWS) + 1
                )
                row_bytes = max([byte_count / max(len(batch), 1), *stored_row_bytes[ahead]])
                file.reader.set_batch_size(min(rows_per_chunk(width, row_bytes), MOST_TEXT_ROWS))

    def _text_columns(self, names: list[str]) -> list[int]:
        """Return where the file's own schema has those of the columns that vary in length."""
        schema, wanted = self._file.schema, set(names)
        return [
            at
            for at, column in enumerate(map(schema.column, range(len(schema))))
            if (column.physical_type == "BYTE_ARRAY" and column.path in wanted)
            or (column.max_repetition_level and column.path.rsplit(".", 2)[0] in wanted)  # a list
        ]


def _open(stream: ByteStream) -> tuple[ParquetFile, pa.Schema]:
    file = ParquetFile(
        stream, pre_buffer=False, buffer_size=1 << 16, page_checksum_verification=True
    )
    return file, file.schema_arrow
