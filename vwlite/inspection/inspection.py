"""What a job sets up for the options that show features by name."""

from collections.abc import Sequence

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.files import Output
from vwlite.formats.prediction_lines import line_formatters
from vwlite.inspection.audit import Audit
from vwlite.inspection.slot_names import SlotNames
from vwlite.inspection.top_features import FeatureRanker, TopFeature
from vwlite.model.model import Model


class Inspection:
    """Watches the rows of the first pass, for --top_features and --invert_hash."""

    def __init__(self, models: Sequence[Model], callbacks: Callbacks) -> None:
        self._callbacks = callbacks
        config = models[0].config
        self._ranker = FeatureRanker(models) if config.top_features else None
        self._names = {
            model.expander.plan.identity: SlotNames(model.config)
            for model in models
            if config.invert_hash is not None
        }
        self.counts_rows = bool(self._ranker or self._names)

    def add(self, batch: Batch, start: int, stop: int) -> None:
        for names in self._names.values():
            names.add(batch, start, stop)
        if self._ranker:
            self._ranker.add(batch, start, stop)

    def results(self, model: Model) -> tuple[Sequence[TopFeature], SlotNames | None]:
        """Return the top features and the names of the slots, for the model that the run keeps."""
        top_features = self._ranker.rank(model, self._callbacks) if self._ranker else ()
        return top_features, self._names.get(model.expander.plan.identity)


def start_audit(model: Model) -> Audit | None:
    """Return the writer of --audit, if that is given."""
    config = model.config
    if not config.audit:
        return None
    echoes = reversed(line_formatters(config, follow_audit=True).values())  # VW writes -r first
    return Audit(config, model.task, Output("stdout"), list(echoes))
