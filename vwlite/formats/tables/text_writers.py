"""Rows as a file of text, compressed if its suffix says so."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from vwlite.core.buffer import Buffer
from vwlite.core.files import Output
from vwlite.formats.tables.compressors import COMPRESSORS, Compressor
from vwlite.formats.tables.heading import Heading
from vwlite.formats.tables.json_lines import json_lines
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.separated import separated
from vwlite.readers.streams import is_compressed

PART_CELLS = 1 << 15  # so that a part's text stays in the cache, and the next reuses its memory
LEAST_ROWS = 256  # of a part; with fewer, the work for each column would show


class _TextWriter(ABC):
    def __init__(self, output: Output, headings: tuple[Heading, ...]) -> None:
        self._output, self._path = output, output.path.lower()
        self._compressor: Compressor | None = None
        if is_compressed(self._path):
            self._path, _, suffix = self._path.rpartition(".")
            self._compressor = COMPRESSORS[f".{suffix}"]()

    @abstractmethod
    def _format(self, rows: Rows, start: int, stop: int) -> Buffer: ...

    def encode(self, rows: Rows) -> Iterator[Buffer]:
        step = max(PART_CELLS // len(rows.headings), LEAST_ROWS)
        for start in range(0, len(rows), step):
            yield self._format(rows, start, min(start + step, len(rows)))

    def write(self, part: Buffer) -> None:
        text = memoryview(part)
        self._output.write(self._compressor.compress(text) if self._compressor else text)

    def finish(self) -> None:
        if self._compressor:
            self._output.write(self._compressor.flush())


class JsonWriter(_TextWriter):
    def _format(self, rows: Rows, start: int, stop: int) -> Buffer:
        return json_lines(rows, start, stop)


class SeparatedWriter(_TextWriter):
    def __init__(self, output: Output, headings: tuple[Heading, ...]) -> None:
        super().__init__(output, headings)
        self._separator = ord("\t" if self._path.endswith((".tsv", ".tab")) else ",")
        self.write(self._format(Rows.header(headings), 0, 1))

    def _format(self, rows: Rows, start: int, stop: int) -> Buffer:
        return separated(rows, start, stop, self._separator)
