"""Work that must be done in order, but need not hold up the thread that learns."""

import threading
from collections import deque
from collections.abc import Callable

MOST_WAITING = 4  # each item keeps a batch in memory, and a batch has about two


class Backlog:
    """One thread adds items, and finishes them before it reads what they compute."""

    def __init__(self) -> None:
        self._items: deque[Callable[[], None]] = deque()
        self._lock = threading.Lock()

    def add(self, item: Callable[[], None]) -> None:
        self._items.append(item)
        if len(self._items) > MOST_WAITING:
            self.finish()

    def finish(self) -> None:
        with self._lock:
            self._work()

    def help(self) -> None:
        """Do the waiting items, unless another thread is doing them."""
        if self._items and self._lock.acquire(blocking=False):
            try:
                self._work()
            finally:
                self._lock.release()

    def _work(self) -> None:
        while self._items:
            self._items.popleft()()
