"""Work done ahead on other threads, and handed over in order."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import Generic, NamedTuple, NoReturn, TypeVar

Result = TypeVar("Result")
_POLL_SECONDS = 0.05  # how soon a wait notices a signal
_LIGHT_JOBS = 48  # drawn ahead, beyond those begun; each waking of the drawer delays the others


class WorkItem(NamedTuple, Generic[Result]):
    work: Callable[[], Result]
    is_light: bool = False  # it holds no input until it is begun


class _Task(Generic[Result]):
    result: Result
    error: BaseException | None = None
    done = False

    def __init__(self, work: Callable[[], Result]) -> None:
        self.work = work

    def run(self) -> None:
        try:
            self.result = self.work()
        except BaseException as error:  # raised when its turn comes
            self.error = error


class Pipeline(Generic[Result]):
    """One thread draws jobs, which may mean waiting on a pipe, and `threads - 1` do them. The
    caller's own thread does one whenever it would otherwise wait, so every core stays busy
    whichever side is the slower. `while_waiting` may raise, to give up on input that is not coming.
    """

    def __init__(
        self, jobs: Iterable[WorkItem[Result]], threads: int, while_waiting: Callable[[], None]
    ) -> None:
        self._while_waiting = while_waiting
        self._most_begun = self._depth = 2 * threads + 1
        self._pending: deque[_Task[Result]] = deque()  # until handed over
        self._unstarted: deque[_Task[Result]] = deque()
        self._exhausted = self._closed = False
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
            for thread in (self._drawer, *self._workers):
                thread.start()
        except RuntimeError as error:
            self._close()
            raise MemoryError from error
        try:
            while task := self._next_task():
                if task.error:
                    raise task.error
                yield task.result
        finally:
            self._close()

    def _close(self) -> None:
        with self._lock:
            self._closed = True
            self._has_room.notify()
            self._has_work.notify_all()
        for worker in self._workers:
            if worker.is_alive():
                worker.join()

    def _next_task(self) -> _Task[Result] | None:
        with self._lock:
            while not (self._pending and self._pending[0].done):
                if self._can_begin():
                    self._run_one()
                elif self._exhausted and not self._pending:
                    return None
                elif not self._has_news.wait(_POLL_SECONDS):
                    self._while_waiting()
            task = self._pending.popleft()
            if len(self._pending) <= self._depth // 2:  # refilling in bursts saves wake-ups
                self._has_room.notify()
            if self._can_begin(self._most_begun // 2 + 2):
                self._has_work.notify_all()
            return task

    def _can_begin(self, most: int | None = None) -> bool:
        begun = len(self._pending) - len(self._unstarted)
        return bool(self._unstarted) and begun < (most or self._most_begun)

    def _run_one(self) -> None:
        task = self._unstarted.popleft()
        self._lock.release()
        try:
            task.run()
        finally:
            self._lock.acquire()
        task.done = True

    def _work(self) -> None:
        with self._lock:
            while not self._closed:
                if self._can_begin():
                    self._run_one()
                    self._has_news.notify()
                else:
                    self._has_work.wait()

    def _draw(self, jobs: Iterable[WorkItem[Result]]) -> None:
        try:
            for job in jobs:
                if not self._offer(job):
                    return
        except BaseException as error:
            self._offer(WorkItem(_raiser(error)))
        with self._lock:
            self._exhausted = True
            self._has_news.notify()

    def _offer(self, job: WorkItem[Result]) -> bool:
        task = _Task(job.work)
        with self._lock:
            self._depth = self._most_begun + _LIGHT_JOBS * job.is_light
            self._pending.append(task)
            self._unstarted.append(task)
            self._has_work.notify()
            self._has_news.notify()
            while len(self._pending) >= self._depth and not self._closed:
                self._has_room.wait()
            return not self._closed


def _raiser(error: BaseException) -> Callable[[], NoReturn]:
    def fail() -> NoReturn:
        raise error

    return fail
