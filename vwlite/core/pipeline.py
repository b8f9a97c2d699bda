"""Work done ahead on other threads, and handed over in order."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial

from vwlite.core.backlog import Backlog
from vwlite.core.typing import Generic, TypeVar

Draft = TypeVar("Draft")
Result = TypeVar("Result")
Value = TypeVar("Value")
_POLL_SECONDS = 0.05  # how soon a wait notices a signal
_LIGHT_JOBS = 48  # drawn ahead, beyond those begun; each waking of the drawer delays the others


class Pipeline(Generic[Draft, Result]):
    """One thread draws jobs, which may mean waiting on a pipe, and `threads - 1` do them. The
    caller's own thread does one whenever it would otherwise wait, so every core stays busy
    whichever side is the slower. `while_waiting` may raise, to give up on input that is not coming.

    A job is some work, and whether it is *light*: whether it holds no input until it is begun.
    What the work returns goes through `in_turn` in the jobs' order, on the thread that finds that
    its turn has come. No turn comes after a failure.

    The same threads work off the `backlog` that the caller makes of the results, and no result is
    handed over while that is long. A further thread for it would only contend with these for cores.
    """

    def __init__(
        self,
        jobs: Iterable[tuple[Callable[[], Draft], bool]],
        in_turn: Callable[[Draft], Result],
        threads: int,
        while_waiting: Callable[[], None],
        backlog: Backlog | None = None,
    ) -> None:
        self._in_turn, self._while_waiting = in_turn, while_waiting
        self._backlog = backlog or Backlog()
        self._most_begun = self._depth = threads + 2
        self._unstarted: deque[Callable[[], Draft]] = deque()
        self._drawn = self._begun = self._turn = self._handed_over = 0  # counts of jobs
        # These two go by the job's number. An outcome of None follows the last job.
        self._drafts: dict[int, Draft | BaseException] = {}
        self._outcomes: dict[int, Result | BaseException | None] = {}
        self._closed = False
        self._lock = threading.Lock()
        self._has_room = threading.Condition(self._lock)
        self._has_work = threading.Condition(self._lock)
        self._has_news = threading.Condition(self._lock)
        self._workers = [
            threading.Thread(target=self._work, daemon=True) for _ in range(threads - 1)
        ]
        # Never joined: it may be waiting for input that will not come.
        self._drawer = threading.Thread(target=self._draw, args=(jobs,), daemon=True)

    def results(self) -> Generator[Result, None, None]:
        """Yield the results in order. Closing the generator stops the threads."""
        try:
            _start_threads(self._drawer, *self._workers)
            while (outcome := self._next_outcome()) is not None:
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome
        finally:
            with self._lock:
                self._closed = True
                self._has_room.notify()
                self._has_work.notify_all()
            for worker in self._workers:
                if worker.is_alive():
                    worker.join()

    def _next_outcome(self) -> Result | BaseException | None:
        with self._lock:
            number, backlog = self._handed_over, self._backlog
            if backlog.needs_help:
                self._has_work.notify()
            while number not in self._outcomes or backlog.is_long:
                # Leave a short backlog to any workers, since an item can take longer than a job.
                prefers_job = self._workers and self._can_begin() and not backlog.is_long
                if backlog.needs_help and not prefers_job:
                    self._help_backlog()
                elif self._can_begin():
                    self._run_one()
                elif not self._has_news.wait(_POLL_SECONDS):
                    self._while_waiting()
            self._handed_over += 1
            if self._drawn - self._handed_over <= self._depth // 2:
                self._has_room.notify()  # refilling in bursts saves wake-ups
            if self._can_begin(self._most_begun // 2 + 1):
                self._has_work.notify_all()
            return self._outcomes.pop(number)

    def _can_begin(self, most: int | None = None) -> bool:
        ahead = self._begun - self._handed_over
        return bool(self._unstarted) and ahead < (most or self._most_begun)

    def _run_one(self) -> None:
        number, work = self._begun, self._unstarted.popleft()
        self._begun += 1
        self._drafts[number] = self._attempt(work)
        while self._turn in self._drafts and not self._closed:
            draft = self._drafts.pop(self._turn)
            outcome = self._outcomes[self._turn] = (
                draft
                if isinstance(draft, BaseException)
                else self._attempt(partial(self._in_turn, draft))
            )
            self._turn += not isinstance(outcome, BaseException)
            self._has_news.notify()

    def _help_backlog(self) -> None:
        self._lock.release()
        try:
            self._backlog.help()
        finally:
            self._lock.acquire()
        self._has_news.notify()

    def _attempt(self, work: Callable[[], Value]) -> Value | BaseException:
        self._lock.release()
        try:
            return work()
        except BaseException as error:  # raised when it is handed over
            return error
        finally:
            self._lock.acquire()

    def _work(self) -> None:
        with self._lock:
            while not self._closed:
                if self._backlog.needs_help:
                    self._help_backlog()
                elif self._can_begin():
                    self._run_one()
                else:
                    self._has_work.wait()

    def _draw(self, jobs: Iterable[tuple[Callable[[], Draft], bool]]) -> None:
        failure = None
        try:
            for work, is_light in jobs:
                with self._lock:
                    self._depth = self._most_begun + _LIGHT_JOBS * is_light
                    self._unstarted.append(work)
                    self._drawn += 1
                    self._has_work.notify()
                    self._has_news.notify()
                    while self._drawn - self._handed_over >= self._depth and not self._closed:
                        self._has_room.wait()
                    if self._closed:
                        return
        except BaseException as error:
            failure = error
        with self._lock:
            self._outcomes[self._drawn] = failure
            self._has_news.notify()


def _start_threads(*threads: threading.Thread) -> None:
    """A thread that cannot start has usually found no room for its stack."""
    try:
        for thread in threads:
            thread.start()
    except RuntimeError as error:
        raise MemoryError from error


def map_ahead(
    function: Callable[[Value], Result], items: Iterable[Value], threads: int
) -> Iterator[Result]:
    """Do as `map` does, with the next few results made in advance on other threads."""
    if threads == 1:
        return map(function, items)
    jobs = ((partial(function, item), False) for item in items)
    return Pipeline(jobs, lambda result: result, threads, lambda: None).results()
