"""A CSV or TSV stream as a Table, in blocks of whole rows."""

import codecs
from array import array
from collections import deque
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.limits import MAX_LINE_BYTES
from vwlite.options.config import Config
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.csv_cells import split_rows
from vwlite.readers.tables.csv_layout import find_layout
from vwlite.readers.tables.csv_splitter import Records
from vwlite.readers.tables.table import (
    MOST_SAMPLE_BYTES,
    NO_ROWS,
    SAMPLE_ROWS,
    Piece,
    Storage,
    Wanted,
)

BLOCK_BYTES = 512 << 10
COLUMN_BYTES = 128  # of a block at least, since each column of each block costs some Python


class CsvTable:
    is_text = True
    incidental: Collection[int] = ()

    def __init__(self, config: Config, name: str, stream: Any) -> None:
        """`stream.readinto` must fill what it is given, so that blocks depend on the text alone."""
        self.name = name
        self._stream = stream
        self._at_end = False
        self.width = 0
        text = Buffer()
        while not text.end_of_lines() and not self._at_end:
            self._read_more(text)
        start = bytes(text).removeprefix(codecs.BOM_UTF8)
        self.layout = layout = find_layout(config, name, start)
        self.header, self.width, self.title_lines = layout.header, layout.width, layout.title_lines
        above = layout.lines_above_rows  # they stay as blank lines, to be counted
        self._blocks = self._cut(Buffer(b"\n" * above + start.split(b"\n", above)[-1]), above)
        self._sampled: deque[Records] = deque()

    def storage(self, position: int) -> Storage:
        return Storage(holds_numbers=None)

    def may_hold_commas(self) -> bool:
        sign = b'"' if self.layout.separator == "," else b","
        return any(sign in bytes(records.text) for records in self._sample_blocks())

    def sample(self, wanted: Wanted) -> Piece:
        if not wanted:
            return NO_ROWS
        text, lines, lines_before = Buffer(), array("I"), 0
        for records in self._sample_blocks():
            text.add(records.text)
            lines.extend(line + lines_before for line in memoryview(records.lines).cast("I"))
            lines_before += records.line_count
        del lines[SAMPLE_ROWS:]
        cells = self._split(text, len(lines), wanted)
        return Piece(cells, Buffer(lines), [], lines_before, len(text))

    def pieces(self, wanted: Wanted) -> Iterator[Callable[[], Piece]]:
        load = partial(self._piece, wanted)
        while self._sampled:
            yield partial(load, self._sampled.popleft())
        for block in self._blocks:
            yield partial(load, block)

    def _sample_blocks(self) -> Iterator[Records]:
        rows = size = 0
        for records in self._first_blocks():
            yield records
            rows, size = rows + len(records.lines) // 4, size + len(records.text)
            if rows >= SAMPLE_ROWS or size >= MOST_SAMPLE_BYTES:
                return

    def _first_blocks(self) -> Iterator[Records]:
        yield from list(self._sampled)
        for block in self._blocks:
            self._sampled.append(block)
            yield block

    def _piece(self, wanted: Wanted, records: Records) -> Piece:
        cells = self._split(records.text, len(records.lines) // 4, wanted)
        return Piece(cells, records.lines, records.faults, records.line_count, records.size)

    def _split(self, text: Buffer, rows: int, wanted: Wanted) -> dict[int, Cells]:
        separator, quotes = self.layout.separator, self.layout.quotes
        return split_rows(text, ord(separator), quotes, self.width, rows, wanted)

    def _cut(self, text: Buffer, lines_above_rows: int) -> Iterator[Records]:
        separator, quotes = ord(self.layout.separator), self.layout.quotes
        while True:
            records = Records(text, separator, quotes, self.width, self._at_end, lines_above_rows)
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
        text.resize(filled + size)
        try:
            with memoryview(text)[filled:] as room:
                count = self._stream.readinto(room)
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has error types of its own
            raise DataError(f"{self.name} is truncated or damaged ({error})") from error
        text.resize(filled + count)
        self._at_end = count < size
        if self._at_end and text.end_of_lines() < len(text):
            text.add(b"\n")
