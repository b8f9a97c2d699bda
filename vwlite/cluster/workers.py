"""Reaching Dask workers that can do the job, and running tasks on them."""

import asyncio
import logging
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle
from pkgutil import resolve_name
from typing import Any
from uuid import uuid4
from weakref import WeakSet

from distributed import Client, Future, KilledWorker, Security, comm
from distributed.versions import VersionMismatchWarning

from vwlite.cluster.local import local_cluster
from vwlite.core.errors import VwliteError

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 30  # enough for a worker to be started again
VERSION = "vwlite:__version__"
PREFIX = "vwlite_"  # of our tasks' keys
LOST = (CancelledError, comm.CommClosedError)


@contextmanager
def connect(address: str, count: int | None) -> Iterator[Client]:
    """Connect to the scheduler, first starting `count` local workers if that is given."""
    with ExitStack() as stack:
        logging.disable()  # Dask logs tracebacks, and the job itself says what went wrong
        stack.callback(logging.disable, logging.NOTSET)
        target = stack.enter_context(local_cluster(count)) if count else address
        try:
            if not count:
                asyncio.run(_greet(address))
            with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
                client = Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            cause = str(error) or f"no answer in {CONNECT_SECONDS} s"
            raise VwliteError(f"cannot reach a Dask scheduler at {address}: {cause}") from None
        stack.callback(client.close)
        yield client


async def _greet(address: str) -> None:
    """Test the port first, since a Client waits for ever on one that never answers."""
    async with asyncio.timeout(CONNECT_SECONDS):
        connection = await comm.connect(address, **Security().get_connection_args("client"))
        await connection.close()


class Workers:
    """Runs one job's tasks on a client, and cancels the rest when it is closed."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._futures: WeakSet[Future[Any]] = WeakSet()
        self._version = resolve_name(VERSION)
        with self._explaining_failure():
            self.slots()
            self._check_versions()

    def close(self) -> None:
        for future in list(self._futures):
            future.release()

    def slots(self) -> list[str]:
        """Return each worker's address, once for each task that it can run at a time."""
        deadline = time.monotonic() + WORKERLESS_SECONDS
        with self._explaining_failure():
            while not (threads := self._client.nthreads()):
                if time.monotonic() > deadline:
                    raise VwliteError(f"the cluster has had no worker for {WORKERLESS_SECONDS} s")
                time.sleep(0.1)
        turns = range(max(threads.values()))
        return [each for turn in turns for each in sorted(threads) if threads[each] > turn]

    def homes(self) -> Iterator[str]:
        """Yield a preferred worker for each shard, the same one in every round.

        Dask would otherwise send every task to the worker that holds the model.
        """
        return cycle(self.slots())

    def submit(self, task: Callable[..., Any], *arguments: object, near: str = "") -> Future[Any]:
        """Start a task. One with no preferred worker is quick, and goes first."""
        # The warning says to load data on the workers, which a model cannot be.
        with self._explaining_failure(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(
                _run,
                self._version,
                task,
                *arguments,
                key=f"{PREFIX}{task.__name__}-{uuid4().hex}",
                workers=[near] if near else None,
                allow_other_workers=bool(near),
                priority=0 if near else 1,
            )
        self._futures.add(future)
        return future

    def result(self, future: Future[Any]) -> Any:
        """Wait for a task's result, and check meanwhile that the cluster can still work.

        The checks go on during the fetch, since a finished task can still be lost.
        """

        async def fetch() -> Any:
            return await self._client.gather(future, asynchronous=True)

        with self._explaining_failure():
            fetching = asyncio.run_coroutine_threadsafe(fetch(), self._client.loop.asyncio_loop)
            while True:  # after an error, cancelling the job's tasks ends the fetch
                with suppress(TimeoutError):
                    fetching.exception(timeout=1)  # only waits
                if fetching.done():
                    return fetching.result()
                self.slots()  # Dask would wait for ever for a worker
                self._client.run_on_scheduler(_place_stranded_tasks)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise VwliteError(
                f"{error.allowed_failures + 1} workers died at one task, the last at "
                f"{error.last_worker.address}; a task holds several copies of the model's used "
                "slots, so give the workers more memory, or lower -b"
            ) from None
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, LOST):
                raise
            raise VwliteError("the cluster's scheduler went away, or cancelled the job") from error

    def _check_versions(self) -> None:
        found = self._client.get_versions()
        wanted = _libraries(found["client"])
        places = {f"the worker at {address}": each for address, each in found["workers"].items()}
        for place, versions in {"the scheduler": found["scheduler"], **places}.items():
            for library, installed in _libraries(versions).items():
                _require(place, library, installed, wanted[library])
        # Asked through the standard library, since nothing of ours may load there.
        version: str | Exception
        try:
            version = self._client.run_on_scheduler(resolve_name, VERSION)
        except (ImportError, AttributeError) as error:
            version = error
        _require("the scheduler", "vwlite", version, self._version)
        for address, version in self._client.run(resolve_name, VERSION, on_error="return").items():
            _require(f"the worker at {address}", "vwlite", version, self._version)


def _place_stranded_tasks(dask_scheduler: Any) -> None:
    """Assign our tasks that found no worker to the workers that have joined since.

    Dask offers a new worker only the tasks that name it, despite `allow_other_workers`.
    """
    stranded = [task.key for task in dask_scheduler.unrunnable if str(task.key).startswith(PREFIX)]
    dask_scheduler.transitions(dict.fromkeys(stranded, "processing"), f"{PREFIX}{uuid4().hex}")


def _libraries(versions: dict[str, Any]) -> dict[str, str]:
    python = ".".join(versions["packages"]["python"].split(".")[:2])
    return {"Python": python, "Dask": versions["packages"]["distributed"]}


def _require(place: str, library: str, found: str | Exception, wanted: str) -> None:
    if found != wanted:
        is_missing = isinstance(found, Exception)
        has = f"cannot load {library} ({found})" if is_missing else f"has {library} {found}"
        raise VwliteError(f"{place} {has}; install {library} {wanted} there, as it is here")


def _run(version: str, task: Callable[..., Any], *arguments: object) -> Any:
    _require("a worker that joined during the run", "vwlite", resolve_name(VERSION), version)
    return task(*arguments)
