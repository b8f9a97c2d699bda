"""What a job sets up for the options that show features by name."""

from collections.abc import Sequence
from typing import Any

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.files import Output
from vwlite.formats.prediction_lines import PredictionLines
from vwlite.inspection.audit import Audit
from vwlite.inspection.slot_names import SlotNames
from vwlite.inspection.top_features import FeatureRanker
from vwlite.training.outputs import PREDICTION_OUTPUTS, follows_audit
from vwlite.training.results import Outcome
from vwlite.training.trainer import Trainee


class Inspection:
    """It is shown the rows of the first pass, and adds what it found to the outcome."""

    def __init__(
        self, trainees: Sequence[Trainee], listener: Listener, resumed: dict[str, Any] | None
    ) -> None:
        self._listener = listener
        models = [trainee.model for trainee in trainees]
        config = models[0].config
        if config.audit:
            _audit(*trainees)
        self._ranker = FeatureRanker(models) if config.top_features else None
        self._names = {
            model.expander.plan.identity: SlotNames(model.config)
            for model in models
            if config.invert_hash is not None
        }
        # Any other input is read again from its start, to prove that it is the same.
        is_rest_of_stream = resumed and not (resumed["position"]["rereadable"] or config.cache_file)
        if is_rest_of_stream and (self._names or self._ranker):
            listener.warn("names and counts will cover only the stream after the checkpoint")

    def add(self, batch: Batch, start: int, stop: int) -> None:
        for names in self._names.values():
            names.add(batch, start, stop)
        if self._ranker:
            self._ranker.add(batch, start, stop)

    def complete(self, outcome: Outcome) -> Outcome:
        model = outcome.trainee.model
        return outcome._replace(
            top_features=self._ranker.rank(model, self._listener) if self._ranker else (),
            names=self._names.get(model.expander.plan.identity),
        )


def _audit(trainee: Trainee) -> None:
    config = trainee.config
    echoes = [
        PredictionLines(config, raw=option == "raw_predictions")
        for option in reversed(PREDICTION_OUTPUTS)  # VW writes -r first
        if follows_audit(config, option)
    ]
    audit = Audit(config, Output("stdout"), echoes)
    trainee.audit = lambda *rows: audit.run(trainee.model.learner, *rows)
