"""Encoding, compressing and writing a table on a thread of its own."""

from queue import Queue
from threading import Thread

from vwlite.core.files import Output
from vwlite.core.pipeline import start_threads
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.writer import TableWriter

MOST_WAITING = 4  # parts of the table


class BackgroundWriter:
    """A failure is raised by a later `write`, or else by `finish`."""

    def __init__(self, writer: TableWriter, output: Output) -> None:
        self._writer, self._output = writer, output
        self._parts: Queue[Rows | None] = Queue(MOST_WAITING)
        self._failure: Exception | None = None
        self._thread = Thread(target=self._work, daemon=True)
        start_threads(self._thread)

    def write(self, rows: Rows) -> None:
        self._raise_failure()
        self._parts.put(rows)

    def finish(self) -> None:
        self._parts.put(None)
        self._thread.join()
        self._writer.finish()  # so that the rows before a failure can be read
        self._raise_failure()

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _work(self) -> None:
        while (rows := self._parts.get()) is not None:
            try:
                if not self._failure:
                    self._writer.write(rows)
                    self._output.flush()  # no more rows may come for a while
            except Exception as error:
                self._failure = error
