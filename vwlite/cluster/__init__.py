"""Training and scoring on a Dask cluster that is already running. See docs/cluster.md."""

from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.cluster.job import run_cluster_job
from vwlite.core.errors import UsageError
from vwlite.metrics.summary import metrics_record

__all__ = ["run"]


def run(client: Any, **options: Any) -> dict[str, Any]:
    """Run a job on a `distributed.Client`, as the command does with --cluster.

    The keywords are the command's long options. Return what --metrics_file would hold, and leave
    the client open.
    """
    if "cluster" in options:
        raise UsageError("the client says which cluster to use; leave out `cluster`")
    if getattr(client, "status", None) != "running" or client.asynchronous:
        raise UsageError(f"expected an open, synchronous distributed.Client, not {client!r}")
    callbacks = Callbacks()
    outcome = run_cluster_job({**options, "cluster": client.scheduler.address}, callbacks, client)
    record = metrics_record(outcome.trainer.model, outcome.trainer.stats, outcome.summary)
    for warning in record["warnings"]:
        callbacks.warn(warning)
    return record
