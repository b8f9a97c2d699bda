"""Rows as a file of text, compressed if its suffix says so."""

from abc import ABC, abstractmethod

from vwlite.core.buffer import Buffer
from vwlite.core.files import Output
from vwlite.formats.tables.compressors import COMPRESSORS, Compressor
from vwlite.formats.tables.heading import Heading
from vwlite.formats.tables.json_lines import json_lines
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.separated import separated
from vwlite.readers.streams import is_compressed


class _TextWriter(ABC):
    def __init__(self, output: Output, headings: tuple[Heading, ...]) -> None:
        self._output, self._path = output, output.path.lower()
        self._compressor: Compressor | None = None
        if is_compressed(self._path):
            self._path, _, suffix = self._path.rpartition(".")
            self._compressor = COMPRESSORS[f".{suffix}"]()

    @abstractmethod
    def _format(self, rows: Rows) -> Buffer: ...

    def write(self, rows: Rows) -> None:
        text = memoryview(self._format(rows))
        self._output.write(self._compressor.compress(text) if self._compressor else text)

    def finish(self) -> None:
        if self._compressor:
            self._output.write(self._compressor.flush())


class JsonWriter(_TextWriter):
    def _format(self, rows: Rows) -> Buffer:
        return json_lines(rows)


class SeparatedWriter(_TextWriter):
    def __init__(self, output: Output, headings: tuple[Heading, ...]) -> None:
        super().__init__(output, headings)
        self._separator = ord("\t" if self._path.endswith((".tsv", ".tab")) else ",")
        self.write(Rows.header(headings))

    def _format(self, rows: Rows) -> Buffer:
        return separated(rows, self._separator)
