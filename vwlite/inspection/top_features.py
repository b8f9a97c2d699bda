"""--top_features: the features that move the score most from one example to the next."""

from collections.abc import Sequence
from typing import NamedTuple

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.features.plan import FeaturePlan
from vwlite.inspection.feature_stats import Census
from vwlite.model.model import Model
from vwlite.options.config import Config


class TopFeature(NamedTuple):
    name: str
    weight: float
    examples: int  # that have it
    effect: float  # the size of the weight times the standard deviation of the value


class FeatureRanker:
    """Any of a sweep's models may win, so there is a census for each way of making features."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._censuses = {
            _way_of(model.config): Census(
                model.config, model.rule.table if model.config.testonly else None
            )
            for model in models
        }

    def add(self, batch: Batch, start: int, stop: int) -> None:
        for census in self._censuses.values():
            census.add(batch, start, stop)

    def rank(self, model: Model, listener: Listener) -> list[TopFeature]:
        census = self._censuses[_way_of(model.config)]
        found = [
            TopFeature(_title(model, name, position, is_shared), weight, examples, effect)
            for name, weight, examples, effect, position, is_shared in census.strongest(
                model.rule, model.config.top_features or 0
            )
        ]
        if not found:
            listener.warn(
                "--top_features has nothing to list: names and counts come from the input, "
                "and no feature in it has a weight"
            )
        if not census.is_exact:
            listener.notice("--top_features forgot rare features to save memory; counts may be low")
        return found


def _way_of(config: Config) -> str:
    return FeaturePlan(config, constant=False).identity


def _title(model: Model, name: bytes, position: int, is_shared: bool) -> str:
    notes = [f"class {_class_name(model, position)}"] if model.config.oaa else []
    notes += ["shared slot"] * is_shared
    return name.decode(errors="backslashreplace") + (f" ({', '.join(notes)})" if notes else "")


def _class_name(model: Model, position: int) -> str:
    config = model.config
    if position < len(config.shown_labels):
        return config.shown_labels[position]
    is_zero = model.learner.last_class == 0 and position == config.classes - 1
    return str(0 if is_zero else position + (config.indexing != 0))
