"""The scheduler and worker processes of `--cluster local:N`."""

import logging
import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker

import dask
from distributed import LocalCluster

LOOPBACK = "127.0.0.1"
SETTINGS = {
    "distributed.deploy.lost-worker-timeout": "365 days",  # or a slow restart would be the last
    "distributed.scheduler.http.routes": [],  # Dask opens these ports even with no dashboard
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def local_cluster(count: int) -> Iterator[LocalCluster]:
    with dask.config.set(SETTINGS), ExitStack() as stack:
        resource_tracker.ensure_running()  # now, since starting it unblocks those signals
        # On its own thread no signal can leave the cluster half started, with nothing to close.
        with ThreadPoolExecutor(1) as starter:
            cluster = starter.submit(lambda: stack.enter_context(_start(count))).result()
        yield cluster


def _start(count: int) -> LocalCluster:
    # Ctrl-C goes to every process of the job, and a worker would answer it with a traceback.
    # If a SIGTERM to the job killed a starting worker, Dask might wait for it for ever.
    # Workers inherit this thread's mask, so only the driver hears either, and closes them.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    return LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host=LOOPBACK,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
        memory_limit=None,  # else a worker is killed for more than its share of a free machine
        silence_logs=logging.CRITICAL,
    )
