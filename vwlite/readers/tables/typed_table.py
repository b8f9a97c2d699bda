"""What Parquet files and data frames share: Arrow columns, read a slice of rows at a time."""

from abc import abstractmethod
from array import array
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.readers.tables.arrow_cells import cells_of
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.table import (
    MOST_SAMPLE_BYTES,
    SAMPLE_ROWS,
    USES_OF_LISTS,
    Loaders,
    Selection,
    Table,
    TableChunk,
)

CHUNK_CELLS = 1 << 17
CHUNK_BYTES = 2 << 20
LEAST_ROWS = 256  # of short cells; with fewer, the Python work for each column would show
WITH_DROP = "with --drop"  # how a column is left out of learning


class Slice(NamedTuple):
    rows: int
    byte_count: int
    columns: Callable[[], Sequence[pa.Array]]  # returns an Arrow array for each position asked for


class TypedTable(Table):
    header: list[str]

    def __init__(self, name: str, header: list[str], incidental: Collection[int]) -> None:
        self.name, self.header, self.width, self.incidental = name, header, len(header), incidental

    @abstractmethod
    def _slices(self, positions: list[int]) -> Iterator[Slice]:
        """Yield every row of some columns, in slices that `rows_per_chunk` sizes."""

    def sample(self, wanted: Selection) -> dict[int, Cells]:
        if not wanted:
            return {}
        parts, rows, byte_count = [], 0, 0
        for each in self._slices(list(wanted)):
            parts.append(each.columns())
            rows, byte_count = rows + each.rows, byte_count + each.byte_count
            if rows >= SAMPLE_ROWS or byte_count >= MOST_SAMPLE_BYTES:
                break
        columns = [_joined(chunks).slice(0, SAMPLE_ROWS) for chunks in zip(*parts, strict=True)]
        return self._cleaned(self._cells(wanted, columns or [pa.nulls(0)] * len(wanted)), wanted)

    def chunks(self, wanted: Selection, kept: Sequence[int] = ()) -> Loaders:
        for each in self._slices([*wanted, *kept]):
            yield partial(self._chunk, each, wanted, kept)

    def _chunk(self, rows: Slice, wanted: Selection, kept: Sequence[int]) -> TableChunk:
        lines, columns = Buffer(array("I", range(1, rows.rows + 1))), rows.columns()
        cells = self._cleaned(self._cells(wanted, columns[: len(wanted)]), wanted)
        forms = {at: self.verbatim(at)._replace(takes_lists=True) for at in kept}
        texts = self._cells(forms, columns[len(wanted) :], "of --with_columns")
        return TableChunk(cells, lines, [], rows.rows, rows.byte_count, list(texts.values()))

    def _cells(
        self, wanted: Selection, columns: Sequence[pa.Array], way_out: str = WITH_DROP
    ) -> dict[int, Cells]:
        cells = {}
        for position, column in zip(wanted, columns, strict=True):
            try:
                cells[position] = cells_of(column, wanted[position])
            except MemoryError:
                raise
            except pa.ArrowException:
                raise self._unusable(position, str(column.type), way_out) from None
        return cells

    def _unusable(self, position: int, content: str, way_out: str = WITH_DROP) -> DataError:
        is_list = way_out == WITH_DROP and "list" in content
        return DataError(
            f"{self.name}: the column {self.header[position]!r} holds {content}, "
            f"which is neither numbers nor text; convert it, or leave it out {way_out}"
            + (f"; {USES_OF_LISTS}" if is_list else "")
        )


def rows_per_chunk(width: int, row_bytes: float) -> int:
    """Return how many rows make a chunk, which is fewer where their cells are long."""
    rows = max(CHUNK_CELLS // max(width, 1), LEAST_ROWS)
    most_bytes = max(CHUNK_BYTES, LEAST_ROWS * width * 16)
    return max(min(rows, int(most_bytes / max(row_bytes, 1))), 1)


def pandas_index(schema: pa.Schema) -> set[int]:
    """Return the positions of the columns in which pandas stored a frame's index."""
    described = (schema.pandas_metadata or {}).get("index_columns", [])
    names = {each for each in described if isinstance(each, str)}  # a range is only described
    return {at for at, name in enumerate(schema.names) if name in names}


def _joined(columns: Sequence[pa.Array]) -> pa.Array:
    if len(columns) == 1:
        return columns[0]
    return pa.chunked_array(
        [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    )
