"""Work that must be done in order, but need not hold up the thread that learns."""

import threading
from collections import deque
from collections.abc import Callable

LONG = 4  # items; each keeps a batch in memory, and a batch has two or three
MOST_WAITING = 2 * LONG


class Backlog:
    """One thread adds items, and finishes them before it reads what they compute. Any thread may
    help. If an item fails, those behind it are dropped, and each later `add` or `finish` raises."""

    def __init__(self) -> None:
        self._items: deque[Callable[[], None]] = deque()
        self._lock = threading.Lock()
        self._failure: Exception | None = None

    @property
    def is_behind(self) -> bool:
        return len(self._items) > LONG // 2

    @property
    def is_long(self) -> bool:
        return len(self._items) > LONG

    @property
    def needs_help(self) -> bool:
        return bool(self._items) and not self._lock.locked()

    def add(self, item: Callable[[], None]) -> None:
        self._raise_failure()
        self._items.append(item)
        if len(self._items) > MOST_WAITING:
            with self._lock:
                self._do_next()

    def finish(self) -> None:
        with self._lock:
            while self._items:
                self._do_next()
        self._raise_failure()

    def help(self) -> None:
        """Do the next item, unless another thread is doing one."""
        if self.needs_help:
            with self._lock:  # a bare `acquire` would stay locked if an interrupt came just after
                self._do_next()

    def _do_next(self) -> None:
        try:
            if self._items:
                self._items.popleft()()
        except BaseException as error:
            self._items.clear()  # so that what has been done has no gap
            if not isinstance(error, Exception):  # an interrupt, which is on the adding thread
                raise
            self._failure = error

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure
