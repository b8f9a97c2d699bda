"""A whole job on a cluster: from the options given to the files written."""

import os
import re
from contextlib import closing, nullcontext
from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.core.extras import require_extra
from vwlite.options.config import Config, Options
from vwlite.options.resolve import check_given
from vwlite.readers.opening import open_reader
from vwlite.readers.patterns import expand_patterns, files_named
from vwlite.readers.shards import cut_into_shards
from vwlite.readers.streams import check_readable, display_name, is_rereadable
from vwlite.training.explaining import for_report
from vwlite.training.outputs import check_run_outputs
from vwlite.training.results import Outcome, write_results
from vwlite.training.start import start_model
from vwlite.training.trainer import Trainer

MAX_LOCAL_WORKERS = 256


def run_cluster_job(given: Options, callbacks: Callbacks, client: Any = None) -> Outcome:
    """Run the job on the client's cluster, or else on the one that --cluster names."""
    _check_inputs(check_given(given))
    given = expand_patterns(given)
    count = _local_workers(given["cluster"]) if client is None else None
    trainer = Trainer(start_model(given, callbacks)[0], callbacks)
    config = trainer.config
    open_reader(config)  # which refuses input that does not suit the model
    check_run_outputs(config)
    shards = cut_into_shards(config, config.data)

    # Dask takes a second to import, which no refusal should wait for.
    from vwlite.cluster.driver import ClusterRun
    from vwlite.cluster.workers import Workers, connect

    connection = connect(given["cluster"], count) if client is None else nullcontext(client)
    with connection as connected, closing(Workers(connected)) as workers:
        outcome = Outcome(trainer, ClusterRun(trainer, shards, workers).execute())
        outcome.findings = for_report(trainer.model, config, callbacks)
        write_results(outcome)
    return outcome


def _check_inputs(config: Config) -> None:
    """Refuse input that workers cannot read, and a machine without Dask."""
    if not config.data:
        raise UsageError("--cluster needs files for the workers to read; give them with -d")
    for path in files_named([*config.data, *filter(None, [config.validation])], config):
        check_readable(path)
        if not is_rereadable(path) or os.path.abspath(path).startswith("/dev/fd/"):
            raise UsageError(f"--cluster needs files, and workers cannot read {display_name(path)}")
    require_extra("cluster")


def _local_workers(address: str) -> int | None:
    """Return the N of `local:N`, or None for a scheduler's address."""
    if local := re.fullmatch(r"local:([0-9]{1,9})", address):
        if not 1 <= int(local[1]) <= MAX_LOCAL_WORKERS:
            raise UsageError(f"--cluster local:N takes from 1 to {MAX_LOCAL_WORKERS} workers")
        return int(local[1])
    remote = re.fullmatch(r"(\w+://)?[^\s/]+:([0-9]{1,5})", address)
    if not remote or not 0 < int(remote[2]) < 1 << 16:
        raise UsageError(f"--cluster takes local:N or tcp://HOST:PORT, not {address!r}")
    return None
