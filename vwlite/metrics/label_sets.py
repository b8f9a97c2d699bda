"""The metrics of predictions that are any number of classes."""

from collections.abc import Iterator
from itertools import accumulate

from vwlite.metrics.decision_counts import TOP_COUNTS, LabelSetCounts
from vwlite.metrics.evaluation import Chart, ClassFigures, Evaluation, Figure
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.options.labels import ClassIndex


class LabelSetEvaluation(Evaluation):
    counts: LabelSetCounts

    def __init__(self, config: Config) -> None:
        self.config, self.counts = config, LabelSetCounts(config)

    def constant_loss(self) -> float:
        weight = self.counts.sums["weight"]
        return sum(min(true, weight - true) for true in self.counts.table()[1])

    def figures(self) -> dict[str, Figure]:
        placed, true, predicted, hits = self.counts.table()
        weight, commonest = self.counts.sums["weight"], sorted(true, reverse=True)
        found = {
            f"precision at {k}": Figure(
                *(sum(each[:k]) / (k * weight) for each in (placed, commonest))
            )
            for k in TOP_COUNTS
            if k <= len(true)
        }
        if not (labels := sum(true)):
            return found
        constant_f1 = max(  # of always predicting the k commonest
            2 * right / (labels + k * weight) for k, right in enumerate(accumulate(commonest), 1)
        )
        return found | {"micro F1": Figure(2 * sum(hits) / (labels + sum(predicted)), constant_f1)}

    def in_words(self, figures: dict[str, Figure]) -> str:
        own, constant = figures["precision at 1"]
        return (
            f"Its likeliest class is among the labels for {own:.1%} of the examples; "
            f"the commonest class is for {constant:.1%}."
        )

    def by_class(self, model: Model) -> list[ClassFigures]:
        rows = zip(ClassIndex(self.config).names, *self.counts.table()[1:], strict=True)
        return [ClassFigures.of(*row) for row in rows if row[1] + row[2]]

    def charts(self, model: Model) -> Iterator[Chart]:
        from vwlite.metrics import charts  # needs the `report` extra

        yield charts.recalls(
            [each.recall for each in self.by_class(model) if each.recall is not None]
        )
