"""A CSV or TSV stream as a Table, in blocks of whole rows."""

import codecs
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.limits import MAX_LINE_BYTES
from vwlite.options.config import Config
from vwlite.readers.datasets import Partition
from vwlite.readers.streams import ByteStream, read_more, reporting_damage
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.csv_layout import find_layout
from vwlite.readers.tables.csv_splitter import Records, split_columns
from vwlite.readers.tables.table import (
    MOST_SAMPLE_BYTES,
    SAMPLE_ROWS,
    Layout,
    Selection,
    Table,
    TableChunk,
)

BLOCK_BYTES = 512 << 10
COLUMN_BYTES = 128  # of a block at least, since each column of each block costs some Python


class CsvTable(Table):
    layout: Layout

    def __init__(
        self, config: Config, name: str, stream: ByteStream, partitions: Sequence[Partition] = ()
    ) -> None:
        """`stream.readinto` must fill what it is given, so that blocks depend on the text alone."""
        self.name, self._stream, self._at_end = name, stream, False
        text = Buffer()
        while not text.end_of_lines() and not self._at_end:
            self._read_more(text)
        start = bytes(text).removeprefix(codecs.BOM_UTF8)
        self.layout = layout = find_layout(config, name, start)
        self.header, self.width = layout.header, layout.width
        above = layout.lines_above_rows  # they stay as blank lines, to be counted
        rows = start.split(b"\n", above)[-1]
        self._head = bytes(memoryview(text)[: len(text) - len(rows)])  # the bytes above the rows
        self._blocks = self._cut(Buffer(b"\n" * above + rows), above)
        self._sampled: deque[Records] = deque()

    def may_hold_commas(self) -> bool:
        sign = b'"' if self.layout.separator == "," else b","
        return any(sign in bytes(records.text) for records in self._sample_blocks())

    def sample(self, wanted: Selection) -> dict[int, Cells]:
        if not wanted:
            return {}
        text, rows = Buffer(), 0
        for records in self._sample_blocks():
            text.add(records.text)
            rows += len(records.lines) // 4
        return split_columns(text, self.layout, min(rows, SAMPLE_ROWS), wanted)

    def chunks(self, wanted: Selection) -> Iterator[Callable[[], TableChunk]]:
        while self._sampled:
            yield partial(self._chunk, wanted, self._sampled.popleft())
        for block in self._blocks:
            yield partial(self._chunk, wanted, block)

    def _sample_blocks(self) -> Iterator[Records]:
        """Yield the blocks that hold the sample, reading and keeping them if need be."""
        rows = size = count = 0
        while rows < SAMPLE_ROWS and size < MOST_SAMPLE_BYTES:
            if count == len(self._sampled):
                if not (block := next(self._blocks, None)):
                    return
                self._sampled.append(block)
            yield (block := self._sampled[count])
            rows, size, count = rows + len(block.lines) // 4, size + len(block.text), count + 1

    def _chunk(self, wanted: Selection, records: Records) -> TableChunk:
        cells = split_columns(records.text, self.layout, len(records.lines) // 4, wanted)
        return TableChunk(cells, records.lines, records.faults, records.line_count, records.size)

    def _cut(self, text: Buffer, lines_above_rows: int) -> Iterator[Records]:
        while True:
            records = Records(text, self.layout, self._at_end, lines_above_rows)
            if records.size:
                block, text = text, Buffer(memoryview(text)[records.size :])
                block.resize(records.size)
                lines_above_rows = 0
                yield records
            if self._at_end:
                return
            self._read_more(text)

    def _read_more(self, text: Buffer) -> None:
        filled = len(text)
        if filled > MAX_LINE_BYTES:
            raise DataError(
                f"{self.name}: a line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB; "
                "lines must end in LF"
            )
        # Doubling, so that a long row is not gone over often.
        size = min(max(BLOCK_BYTES, COLUMN_BYTES * self.width, filled), MAX_LINE_BYTES + 1 - filled)
        with reporting_damage(self.name):
            count = read_more(self._stream, text, size)
        if count is None:
            raise DataError(f"{self.name} cannot be read: it is in non-blocking mode")
        self._at_end = count < size
        if self._at_end and text.end_of_lines() < len(text):
            text.add(b"\n")
