"""Rows as a file of text, compressed if its suffix says so."""

import os
from abc import ABC, abstractmethod
from typing import Any

from vwlite.core.buffer import Buffer
from vwlite.core.files import Output
from vwlite.formats.tables.heading import Heading
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.text import json_lines, separated
from vwlite.readers.streams import is_compressed

QUICK_LEVEL = 1  # of compression, which would otherwise take longer than predicting


class _TextWriter(ABC):
    def __init__(self, output: Output, headings: tuple[Heading, ...]) -> None:
        self._output, self._path = output, output.path.lower()
        self._file: Any = output
        if is_compressed(self._path):
            from xopen import xopen  # slow to import

            self._path, suffix = os.path.splitext(self._path)
            form: Any = suffix[1:]
            self._file = xopen(output.as_file(), "wb", QUICK_LEVEL, 0, format=form)

    @abstractmethod
    def _format(self, rows: Rows) -> Buffer: ...

    def write(self, rows: Rows) -> None:
        self._file.write(memoryview(self._format(rows)))

    def finish(self) -> None:
        if self._file is not self._output:
            self._file.close()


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
