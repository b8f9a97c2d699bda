"""Opening, encoding, compressing and writing a table on a thread of its own."""

from collections.abc import Callable
from contextlib import closing
from queue import Queue
from threading import Thread

from vwlite.core.pipeline import start_threads
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.writer import TableFile

MOST_WAITING = 4  # parts of the table


class BackgroundFile:
    """A failure is raised by a later `write`, or else by `close`.

    The thread also opens the file, since emptying a large old one takes a while.
    """

    def __init__(self, open_file: Callable[[], TableFile]) -> None:
        self._parts: Queue[Rows | None] = Queue(MOST_WAITING)
        self._failure: Exception | None = None
        self._thread = Thread(target=self._work, args=(open_file,), daemon=True)
        start_threads(self._thread)

    def write(self, rows: Rows) -> None:
        self._raise_failure()
        self._parts.put(rows)

    def close(self) -> None:
        self._parts.put(None)
        self._thread.join()
        self._raise_failure()

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _work(self, open_file: Callable[[], TableFile]) -> None:
        parts = iter(self._parts.get, None)
        try:
            with closing(open_file()) as file:  # so that the rows before a failure can be read
                for rows in parts:
                    file.write(rows)
        except Exception as error:
            self._failure = error
        for _ in parts:  # or a `write` could wait for ever
            pass
