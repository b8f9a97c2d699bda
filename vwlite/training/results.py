"""What a job comes to, and the files that are written from it at the end."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from vwlite.core.files import AtomicOutput
from vwlite.formats.native import write_native
from vwlite.training.metrics.files import write_metrics
from vwlite.training.outputs import MODEL_OUTPUTS
from vwlite.training.summary import Summary
from vwlite.training.trainee import Ranking, Trainee


class Outcome(NamedTuple):
    trainee: Trainee  # with the model to keep
    summary: Summary
    ranking: Ranking | None = None  # of a sweep
    top_features: Sequence[tuple[str, float, float]] = ()  # name, weight, count


def write_results(outcome: Outcome) -> None:
    """The model goes last, so that it changes only if all else has succeeded."""
    write_metrics(*outcome)
    _write_models(outcome.trainee)


def _write_models(trainee: Trainee) -> None:
    """Every file is written before any takes its place, and -f takes its place last."""
    config = trainee.config
    if not any(getattr(config, name) for name in MODEL_OUTPUTS):
        return
    snapshot = trainee.snapshot(config.predict_only_model)
    with ExitStack() as files:
        if config.final_regressor:
            output = files.enter_context(AtomicOutput(config.final_regressor))
            write_native(snapshot, output)
            output.flush(to_disk=True)
        if config.export_vw:
            from vwlite.formats.vw_export import write_vw  # loaded only by the runs that use it

            output = files.enter_context(AtomicOutput(config.export_vw))
            write_vw(trainee.model, output)
            output.flush(to_disk=True)
