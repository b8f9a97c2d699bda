"""Writing a table to a file, in the format that its suffix names, or else as CSV."""

from collections.abc import Iterable, Iterator

from vwlite.core.errors import UsageError
from vwlite.core.files import Output
from vwlite.core.typing import Any, Protocol
from vwlite.formats.tables.heading import Heading
from vwlite.formats.tables.rows import Rows
from vwlite.readers.formats import format_by_name
from vwlite.readers.streams import is_compressed
from vwlite.registry import load
from vwlite.registry.readers import CSV


class TableWriter(Protocol):
    def encode(self, rows: Rows) -> Iterator[Any]:
        """Yield the rows as parts for `write`. Another thread may be writing meanwhile."""

    def write(self, part: Any) -> None: ...

    def finish(self) -> None:
        """Write whatever ends the table. The output stays open."""


def check_table_path(option: str, path: str) -> None:
    spec = format_by_name(path) or CSV
    if not spec.writer or path.lower().endswith((".xlsx", ".xls", ".zip")):
        raise UsageError(f"{option} writes .csv, .tsv, .jsonl or .parquet, and not {path}")
    if is_compressed(path) and not spec.can_stream:
        raise UsageError(
            f"{option}: readers cannot open a {spec.name} file that is compressed as a whole, "
            f"so end {path} in .{spec.name}"
        )


def open_writer(output: Output, headings: tuple[Heading, ...]) -> TableWriter:
    writer: TableWriter = load((format_by_name(output.path) or CSV).writer)(output, headings)
    return writer


class TableFile:
    """What is written reaches the file at once, as no more rows may come for a while."""

    def __init__(self, path: str, headings: tuple[Heading, ...]) -> None:
        self._output = Output(path)
        self._writer = open_writer(self._output, headings)

    def write(self, rows: Rows) -> None:
        self.write_parts(self.encode(rows))

    def encode(self, rows: Rows) -> Iterator[Any]:
        return self._writer.encode(rows)

    def write_parts(self, parts: Iterable[Any]) -> None:
        for part in parts:
            self._writer.write(part)
        self._output.flush()

    def close(self) -> None:
        with self._output:
            self._writer.finish()


def write_table(output: Output, headings: tuple[Heading, ...], blocks: Iterable[Rows]) -> None:
    writer = open_writer(output, headings)
    for rows in blocks:
        for part in writer.encode(rows):
            writer.write(part)
    writer.finish()
