"""What each kind of prediction provides for the summary, the warnings and the report."""

import math
from collections.abc import Iterator

from vwlite.core.typing import TYPE_CHECKING, Any, NamedTuple
from vwlite.metrics.counts import Counts
from vwlite.model.model import Model
from vwlite.options.config import Config

if TYPE_CHECKING:
    from vwlite.metrics.off_policy import OffPolicy

Chart = tuple[str, str]  # a title, and an SVG image in base64


class Figure(NamedTuple):
    model: float
    constant: float  # the same metric for the best constant prediction


MOST_CLASSES = 20  # that are all listed


class ClassFigures(NamedTuple):
    name: str
    precision: float | None  # if it was ever predicted
    recall: float | None  # if it was ever the label
    f1: float
    weight: float  # of the examples that have it as their label

    @classmethod
    def of(cls, name: str, true: float, predicted: float, hits: float) -> "ClassFigures":
        precision, recall = (hits / each if each else None for each in (predicted, true))
        return cls(name, precision, recall, 2 * hits / (true + predicted), true)

    def cells(self) -> list[str]:
        shares = ("n.a." if each is None else f"{each:.3f}" for each in self[1:4])
        weight = f"{self.weight:,.0f}" if self.weight >= 100 else f"{self.weight:.3g}"
        return [self.name, *shares, weight]


def weakest_classes(classes: list[ClassFigures]) -> list[ClassFigures]:
    """Return those with the lowest F1, the commoner first, if there are too many to list."""
    if len(classes) <= MOST_CLASSES:
        return []
    return sorted(classes, key=lambda each: (each.f1, -each.weight))[: MOST_CLASSES // 2]


class Evaluation:
    """Draws figures from the counts over some examples. A subclass gives those that it has."""

    config: Config
    counts: Counts
    loss_is_error_rate = False
    clipping_effect = ""  # a clause for the warning

    def average_loss(self) -> Figure | None:
        """Return the model's and the best constant's, if there is one to compare with."""
        weight = self.counts.sums["weight"]
        if not weight or (constant := self.constant_loss()) is None:
            return None
        return Figure(self.counts.sums["loss"] / weight, constant / weight)

    def constant_loss(self) -> float | None:
        """Return the total loss of the best constant prediction."""
        return None

    def off_policy(self) -> "OffPolicy | None":
        return None

    def causes(self) -> Iterator[str]:
        """Yield a clause for whatever about the labels may have made the model poor."""
        yield from ()

    def figures(self) -> dict[str, Figure]:
        """Return each metric that is defined, by its title. The counts must be detailed."""
        return {}

    def in_words(self, figures: dict[str, Figure]) -> str:
        """Return what the most telling of the figures mean, for a reader who does not know them."""
        return ""

    def by_class(self, model: Model) -> list[ClassFigures]:
        """Return the figures of each class that was met. The counts must be detailed."""
        return []

    def summary_lines(self, tally: dict[str, Any]) -> Iterator[str]:
        """Yield the lines of VW's summary that follow the average loss."""
        yield from ()

    def _log_loss_line(self) -> Iterator[str]:
        sums, mark = self.counts.sums, " h" if self.config.holds_out else ""
        if sums["weight"]:
            yield f"average multiclass log loss = {sums['log_loss'] / sums['weight']:.6f}{mark}"

    def count_labels(self) -> int:
        """Return how many different labels were met, or 0 unless a label is a number or a class."""
        return 0

    def clipped_rows(self, model: Model, low: float, high: float) -> tuple[int, int]:
        """Return how many predictions the limits changed at all, and how many by much."""
        return 0, 0

    def charts(self, model: Model) -> Iterator[Chart]:
        yield from ()


def entropy(weights: list[float]) -> float:
    total = sum(weights)
    return sum(weight * math.log(total / weight) for weight in weights if weight) / total
