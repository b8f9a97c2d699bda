"""--top_features: the features that move the score most from one example to the next."""

from collections.abc import Sequence
from typing import NamedTuple

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.features.plan import FeaturePlan
from vwlite.inspection.feature_stats import FeatureStats
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.options.labels import ClassIndex


class TopFeature(NamedTuple):
    name: str
    weight: float
    examples: int  # that have it
    effect: float  # the size of the weight times the standard deviation of the value


class FeatureRanker:
    """Keeps statistics for each feature plan of a sweep, since any of its models may win."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._stats = {
            _plan_key(model.config): FeatureStats(
                model.config, model.rule.table if model.config.testonly else None
            )
            for model in models
        }

    def add(self, batch: Batch, start: int, stop: int) -> None:
        for stats in self._stats.values():
            stats.add(batch, start, stop)

    def rank(self, model: Model, callbacks: Callbacks) -> list[TopFeature]:
        stats = self._stats[_plan_key(model.config)]
        classes = ClassIndex(model.config, model.task.last_class)
        found = [
            TopFeature(_title(classes, name, position, is_shared), weight, examples, effect)
            for name, weight, examples, effect, position, is_shared in stats.strongest(
                model.rule, model.config.top_features or 0
            )
        ]
        if not found:
            callbacks.warn(
                "--top_features has nothing to list: names and counts come from the input, "
                "and no feature in it has a weight"
            )
        if not stats.is_exact:
            callbacks.notice(
                "--top_features forgot rare features to save memory; counts may be low"
            )
        return found


def _plan_key(config: Config) -> str:
    return FeaturePlan(config, constant=False).identity


def _title(classes: ClassIndex, name: bytes, position: int, is_shared: bool) -> str:
    notes = [f"class {classes.names[position]}"] if len(classes.names) > 1 else []
    if is_shared:
        notes.append("shared slot")
    return name.decode(errors="backslashreplace") + (f" ({', '.join(notes)})" if notes else "")
