"""What is found out about a model by looking at its rows."""

from collections.abc import Sequence

from vwlite.core.typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from vwlite.inspection.named_weights import NamedWeights
    from vwlite.inspection.slot_names import SlotNames

STAR = " * "  # between the parts of a cross


class TopFeature(NamedTuple):
    feature: str
    weight: float
    examples: int  # that have it
    effect: float  # the size of the weight times the standard deviation of the value


class TopColumn(NamedTuple):
    column: str  # or a namespace, or a cross of them
    effect: float  # the standard deviation of what it adds to the score
    share: float  # of all the effects
    with_crosses: float  # the share, with an equal part of that of each cross that a column is in


class Effect(NamedTuple):
    column: str
    measure: str  # what the curves show
    values: list[float]
    curves: dict[str, list[float]]  # by class, or under "" for a single output
    deciles: list[float]  # of the column
    is_date: bool  # so that its values are days since 1970


class Findings(NamedTuple):
    top_features: Sequence[TopFeature] = ()
    top_columns: Sequence[TopColumn] = ()
    effects: Sequence[Effect] = ()
    sampled_rows: int = 0  # behind the columns, the effects, and any features not asked for
    names: "SlotNames | None" = None  # for --invert_hash
    weights: "NamedWeights | None" = None  # for --weights_table

    def records(self, name: str) -> list[dict[str, Any]]:
        return [each._asdict() for each in getattr(self, name)]
