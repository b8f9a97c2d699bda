"""--top_features: the features that move the score most from one example to the next."""

from typing import NamedTuple

from vwlite.callbacks import Callbacks
from vwlite.inspection.feature_stats import FeatureStats
from vwlite.model.model import Model
from vwlite.options.labels import ClassIndex


class TopFeature(NamedTuple):
    name: str
    weight: float
    examples: int  # that have it
    effect: float  # the size of the weight times the standard deviation of the value


def rank_features(stats: FeatureStats, model: Model, callbacks: Callbacks) -> list[TopFeature]:
    classes = ClassIndex(model.config, model.task.last_class)
    strongest = stats.strongest(model.rule, model.config.top_features or 0)
    if not strongest:
        callbacks.warn(
            "--top_features has nothing to list: names and counts come from the input, "
            "and no feature in it has a weight"
        )
    if not stats.is_exact:
        callbacks.notice("--top_features forgot rare features to save memory; counts may be low")
    return [
        TopFeature(_title(classes, name, position, is_shared), weight, examples, effect)
        for name, weight, examples, effect, position, is_shared in strongest
    ]


def _title(classes: ClassIndex, name: bytes, position: int, is_shared: bool) -> str:
    notes = [f"class {classes.names[position]}"] if len(classes.names) > 1 else []
    if is_shared:
        notes.append("shared slot")
    return name.decode(errors="backslashreplace") + (f" ({', '.join(notes)})" if notes else "")
