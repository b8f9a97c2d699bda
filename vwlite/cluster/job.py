"""A whole job on a cluster: from the options given to the files written."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.cluster.refusals import check_inputs, local_workers
from vwlite.options.resolve import check_given
from vwlite.readers.patterns import expand_patterns
from vwlite.readers.registry import open_reader
from vwlite.readers.shards import cut_into_shards
from vwlite.training.outputs import check_run_outputs
from vwlite.training.results import Outcome, write_results
from vwlite.training.start import start_model
from vwlite.training.trainer import Trainer


def run_cluster_job(given: Mapping[str, Any], callbacks: Callbacks, client: Any = None) -> Outcome:
    """On the client's cluster, or else on the one that --cluster names."""
    check_given(given)
    check_inputs(given := expand_patterns(given))
    if client is None:
        local_workers(given["cluster"])  # which refuses a malformed address
    trainer = Trainer(start_model(given, callbacks).model, callbacks)
    config = trainer.config
    open_reader(config)  # which refuses input that does not suit the model
    check_run_outputs(config)
    shards = cut_into_shards(config, config.data)

    # Dask takes a second to import, which no refusal should wait for.
    from vwlite.cluster.driver import ClusterRun
    from vwlite.cluster.workers import Workers, connect

    connection = connect(str(config.cluster)) if client is None else nullcontext(client)
    with connection as connected, Workers(connected) as workers:
        outcome = Outcome(trainer, ClusterRun(trainer, shards, workers, callbacks).execute())
        write_results(outcome)
    return outcome
