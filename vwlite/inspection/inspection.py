"""What a job sets up for the options that show features by name."""

from collections.abc import Sequence

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.files import Output
from vwlite.features.plan import FeaturePlan
from vwlite.formats.prediction_lines import line_formatters
from vwlite.inspection.audit import Audit
from vwlite.inspection.feature_stats import FeatureStats
from vwlite.inspection.slot_names import SlotNames
from vwlite.inspection.top_features import TopFeature, rank_features
from vwlite.model.model import Model


class Inspection:
    """Watches the rows of the first pass, for --top_features and --invert_hash.

    Any model of a sweep may win, so this watches once for each distinct way of making features.
    """

    def __init__(self, models: Sequence[Model], callbacks: Callbacks) -> None:
        self._callbacks = callbacks
        self._stats: dict[str, FeatureStats] = {}
        self._names: dict[str, SlotNames] = {}
        for model in models:
            config = model.config
            if config.top_features:
                finished = model.rule.table if config.testonly else None
                self._stats[_plan_without_constant(model)] = FeatureStats(config, finished)
            if config.invert_hash is not None:
                self._names[model.expander.plan.identity] = SlotNames(config)
        self.counts_rows = bool(self._stats or self._names)

    def add(self, batch: Batch, start: int, stop: int) -> None:
        for watchers in (self._names, self._stats):
            for watcher in watchers.values():
                watcher.add(batch, start, stop)

    def results(self, model: Model) -> tuple[Sequence[TopFeature], SlotNames | None]:
        """Return the top features and the names of the slots, for the model that the run keeps."""
        names = self._names.get(model.expander.plan.identity)
        if not self._stats:
            return (), names
        stats = self._stats[_plan_without_constant(model)]
        return rank_features(stats, model, self._callbacks), names


def _plan_without_constant(model: Model) -> str:
    return FeaturePlan(model.config, constant=False).identity


def start_audit(model: Model) -> Audit | None:
    config = model.config
    if not config.audit:
        return None
    echoes = reversed(line_formatters(config, follow_audit=True).values())  # VW writes -r first
    return Audit(config, model.task, Output("stdout"), list(echoes))
