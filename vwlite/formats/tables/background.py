"""Opening, encoding, compressing and writing a table on whichever thread helps with a backlog."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from vwlite.core.backlog import Backlog
from vwlite.core.typing import Any
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.writer import TableFile


class BackgroundFile:
    """A failure is raised by a later `write`, or else by `close`. It is kept from the backlog,
    whose other items must go on so that what was learned can be saved.

    The opening is left to the backlog too, since emptying a large old file takes a while.
    """

    def __init__(self, open_file: Callable[[], TableFile], backlog: Backlog) -> None:
        self._backlog = backlog
        self._file: TableFile | None = None
        self._failure: Exception | None = None
        backlog.add(partial(self._open, open_file))

    def write(self, rows: Rows) -> None:
        """If the backlog has fallen behind, as it does when it compresses, spare it encoding."""
        self._raise_failure()
        parts = self._encode(rows)
        is_spared = self._file and self._backlog.is_behind
        self._backlog.add(partial(self._write, list(parts) if is_spared else parts))

    def close(self) -> None:
        self._backlog.finish()
        if self._file:  # even after a failure, so that the rows before it can be read
            self._file.close()
        self._raise_failure()

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _open(self, open_file: Callable[[], TableFile]) -> None:
        try:
            self._file = open_file()
        except Exception as error:
            self._failure = error

    def _encode(self, rows: Rows) -> Iterator[Any]:
        if self._file:  # by the time that the first part is asked for
            yield from self._file.encode(rows)

    def _write(self, parts: Iterable[Any]) -> None:
        try:
            if self._file and not self._failure:
                self._file.write_parts(parts)
        except Exception as error:
            self._failure = error
