"""Reading the rows within a range of bytes of a CSV file, for a shard."""

from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedReader

from vwlite.core.buffer import Buffer
from vwlite.options.config import Config
from vwlite.readers.blocks import Block
from vwlite.readers.tables.binding import batch_loaders
from vwlite.readers.tables.csv_splitter import Records
from vwlite.readers.tables.csv_table import CsvTable
from vwlite.readers.tables.table import Selection, TableChunk


def read_range(config: Config, name: str, path: str, start: int, stop: int) -> Iterator[Block]:
    with open(path, "rb") as file:
        for load in batch_loaders(config, _CsvRange(config, name, file, start, stop)):
            yield Block(load, 0)


def end_of_rows(config: Config, name: str, path: str, start: int, stop: int) -> int:
    """Return where the last whole row ends. That is before `stop` if a quoted cell spans it."""
    with open(path, "rb") as file:
        return _CsvRange(config, name, file, start, stop).end_of_rows()


class _CsvRange(CsvTable):
    """Reads a range. The layout and sample come from the file's start, so all ranges agree."""

    def __init__(
        self, config: Config, name: str, file: BufferedReader, start: int, stop: int
    ) -> None:
        super().__init__(config, name, file)
        self._file, self._start, self._stop = file, start, stop

    def chunks(self, wanted: Selection) -> Iterator[Callable[[], TableChunk]]:
        blank_lines = self._go_to_range()
        for records in self._cut(blank_lines, len(blank_lines)):
            yield partial(self._chunk, wanted, records)

    def end_of_rows(self) -> int:
        above = len(text := self._go_to_range())
        while not self._at_end:
            self._read_more(text)
            records = Records(text, self.layout, is_last=False, lines_above_rows=above)
            text, above = Buffer(memoryview(text)[records.size :]), 0
        return self._stop - len(text)

    def _go_to_range(self) -> Buffer:
        """Seek to the range's rows. Return a blank line for each of its lines above them."""
        self._file.seek(max(len(self._head), self._start))
        self._stream, self._at_end = _Until(self._file, self._stop), False
        return Buffer(b"\n" * self._head.count(b"\n", self._start, self._stop))


class _Until:
    def __init__(self, file: BufferedReader, stop: int) -> None:
        self._file, self._stop = file, stop

    def readinto(self, room: memoryview) -> int:
        with room[: max(self._stop - self._file.tell(), 0)] as wanted:
            if self._file.readinto(wanted) < len(wanted):
                raise EOFError("it became shorter while it was being read")
            return len(wanted)
