"""A CSV or TSV stream as a Table, in blocks of whole rows."""

import codecs
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import BinaryIO, cast

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.limits import MAX_LINE_BYTES
from vwlite.options.config import Config
from vwlite.readers.datasets import Partition
from vwlite.readers.streams import ByteStream, read_more, reporting_damage
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.csv_layout import find_layout
from vwlite.readers.tables.csv_splitter import Records
from vwlite.readers.tables.table import (
    MOST_SAMPLE_BYTES,
    SAMPLE_ROWS,
    Layout,
    Loaders,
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
        self._range_left: int | None = None  # bytes
        text = Buffer()
        while not text.end_of_lines() and not self._at_end:
            self._read_more(text)
        start = bytes(text).removeprefix(codecs.BOM_UTF8)
        if re.match(rb'[\[\s]*\{\s*"[^\t\n]*(\}[],]*|,)\s*\n', start):
            raise DataError(f"{name} looks like JSON; for an object on each line, give --json")
        self.layout = layout = find_layout(config, name, start)
        self.header, self.width = layout.header, layout.width
        rows = start.split(b"\n", layout.lines_above_rows)[-1]
        self._head = bytes(memoryview(text)[: len(text) - len(rows)])  # the bytes above the rows
        self._blocks = self._cut(Buffer(rows), layout.lines_above_rows)
        self._sampled: deque[Records] = deque()
        self._byte_range = config.byte_range

    def may_hold(self, mark: str) -> bool:
        in_a_row = (self.width - 1) * (self.layout.separator == mark)
        blocks = self._sample_blocks()
        return any(each.count_of(ord(mark)) > in_a_row * len(each) for each in blocks)

    def sample(self, wanted: Selection) -> dict[int, Cells]:
        if not wanted:
            return {}
        rows = min(len(self._joined), SAMPLE_ROWS)
        return self._cleaned(self._joined.columns(wanted, rows), wanted)

    @cached_property
    def _joined(self) -> Records:
        joined = Records(Buffer(), self.layout, is_last=True)
        joined.extend(list(self._sample_blocks()))
        return joined

    def chunks(self, wanted: Selection, kept: Sequence[int] = ()) -> Loaders:
        if self._byte_range:  # only now, so that all ranges share the file's layout and sample
            self._sampled.clear()
            self._blocks = self._cut(Buffer(), self._go_to(*self._byte_range))
        while self._sampled:
            yield partial(self._chunk, wanted, kept, self._sampled.popleft())
        for block in self._blocks:
            yield partial(self._chunk, wanted, kept, block)

    def _chunk(self, wanted: Selection, kept: Sequence[int], records: Records) -> TableChunk:
        cells = self._cleaned(records.columns(wanted, len(records)), wanted)
        return TableChunk(
            *(cells, records.lines, records.faults, records.line_count, records.size),
            kept=list(records.columns(kept, len(records)).values()),
        )

    def end_of_rows(self, start: int, stop: int) -> int:
        """Return where a range's last whole row ends: before `stop`, if a quoted cell spans it."""
        self._go_to(start, stop)
        text = Buffer()
        while not self._at_end:
            self._read_more(text)
            text = Buffer(memoryview(text)[Records(text, self.layout, is_last=False).size :])
        return stop - len(text)

    def _go_to(self, start: int, stop: int) -> int:
        """Seek to the rows in a range, and return how many of its lines come before them."""
        first = cast(BinaryIO, self._stream).seek(max(len(self._head), start))
        self._range_left, self._at_end = max(stop - first, 0), False
        return self._head.count(b"\n", start, stop)

    def _sample_blocks(self) -> Iterator[Records]:
        """Yield the blocks that hold the sample, reading and keeping them if need be."""
        rows = size = count = 0
        while rows < SAMPLE_ROWS and size < MOST_SAMPLE_BYTES:
            if count == len(self._sampled):
                if (block := next(self._blocks, None)) is None:
                    return
                self._sampled.append(block)
            yield (block := self._sampled[count])
            rows, size, count = rows + len(block), size + block.size, count + 1

    def _cut(self, text: Buffer, lines_before: int) -> Iterator[Records]:
        while True:
            records = Records(text, self.layout, self._at_end, lines_before)
            if records.size:
                text, lines_before = Buffer(memoryview(text)[records.size :]), 0
                yield records
            if self._at_end:
                return
            self._read_more(text)

    def _read_more(self, text: Buffer) -> None:
        filled, left = len(text), self._range_left
        if filled > MAX_LINE_BYTES:
            raise DataError(
                f"{self.name}: a line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB; "
                "lines must end in LF"
            )
        # Doubling, so that a long row is not gone over often.
        size = min(max(BLOCK_BYTES, COLUMN_BYTES * self.width, filled), MAX_LINE_BYTES + 1 - filled)
        with reporting_damage(self.name):
            count = read_more(self._stream, text, size if left is None else min(size, left))
        if count is None:
            raise DataError(f"{self.name} cannot be read: it is in non-blocking mode")
        if left is not None:
            if count < min(size, left):
                raise DataError(f"{self.name} became shorter while it was being read")
            self._range_left = left - count
        self._at_end = count < size
        if self._at_end and text.end_of_lines() < len(text):
            text.add(b"\n")


def end_of_rows(config: Config, path: str, start: int, stop: int) -> int:
    with open(path, "rb") as file:
        return CsvTable(config, path, file).end_of_rows(start, stop)
