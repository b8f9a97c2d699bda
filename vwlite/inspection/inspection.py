"""What a job sets up for the options that show features by name."""

from collections.abc import Sequence
from typing import NamedTuple

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.files import Output
from vwlite.features.plan import FeaturePlan
from vwlite.formats.prediction_lines import line_formatters
from vwlite.inspection.audit import Audit
from vwlite.inspection.feature_stats import FeatureStats
from vwlite.inspection.slot_names import SlotNames
from vwlite.model.model import Model
from vwlite.options.labels import ClassIndex


class TopFeature(NamedTuple):
    name: str
    weight: float
    examples: int  # that have it
    effect: float  # the size of the weight times the standard deviation of the value


def rank_features(stats: FeatureStats, model: Model, callbacks: Callbacks) -> list[TopFeature]:
    has_classes = model.config.outputs > 1  # two label words share one output
    classes = ClassIndex(model.config, model.task.last_class).names if has_classes else []
    strongest = stats.strongest(model.rule, model.config.top_features or 0)
    if not strongest:
        callbacks.warn(
            "--top_features has nothing to list: names and counts come from the input, "
            "and no feature in it has a weight"
        )
    if not stats.is_exact:
        callbacks.notice("--top_features forgot rare features to save memory; counts may be low")
    unit = model.config.label_scale or 1
    return [
        TopFeature(
            _title(classes, name, position, is_shared), weight * unit, examples, effect * unit
        )
        for name, weight, examples, effect, position, is_shared in strongest
    ]


def _title(classes: Sequence[str], name: bytes, position: int, is_shared: bool) -> str:
    notes = [f"class {classes[position]}"] if classes else []
    if is_shared:
        notes.append("shared slot")
    return name.decode(errors="backslashreplace") + (f" ({', '.join(notes)})" if notes else "")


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
