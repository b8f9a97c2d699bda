"""The metrics of predictions that are one class out of several."""

from collections.abc import Iterator
from typing import Any

from vwlite.metrics.counts import ClassCounts
from vwlite.metrics.evaluation import Chart, ClassFigures, Evaluation, Figure, entropy
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.options.labels import ClassIndex, shown_words


def format_class(label: float, config: Config) -> str:
    names = shown_words(config)
    name = names[int(label) - 1] if 0 < label <= len(names) else f"{label:.0f}"
    return name if len(name) <= 14 else name[:11] + "..."


class ClassEvaluation(Evaluation):
    counts: ClassCounts
    loss_is_error_rate = True
    clipping_effect = (
        "classes tie there, and the first wins in place of the one that scores highest"
    )

    def __init__(self, config: Config) -> None:
        self.config, self.counts = config, ClassCounts(config)

    def constant_loss(self) -> float:
        return max(self.counts.sums["weight"] - max(self.counts.table()[0]), 0)

    def figures(self) -> dict[str, Figure]:
        true, predicted, hits = self.counts.table()[:3]
        weight, commonest = self.counts.sums["weight"], max(true)
        found = {"accuracy": Figure(sum(hits) / weight, commonest / weight)}
        if self.counts.has_log_loss:
            found["log loss"] = Figure(self.counts.sums["log_loss"] / weight, entropy(true))
        f1 = [2 * hit / (t + p) for t, p, hit in zip(true, predicted, hits, strict=True) if t + p]
        constant_f1 = 2 * commonest / (commonest + weight) / sum(map(bool, true))
        return found | {"macro F1": Figure(sum(f1) / len(f1), constant_f1)}

    def in_words(self, figures: dict[str, Figure]) -> str:
        own, constant = figures["accuracy"]
        return (
            f"It picks the right class for {own:.1%} of the examples; "
            f"the commonest class is right for {constant:.1%}."
        )

    def by_class(self, model: Model) -> list[ClassFigures]:
        index, table = ClassIndex(self.config, model.task.last_class), self.counts.table()[:3]
        rows = sorted(zip(index.labels, index.names, *table, strict=True))
        return [ClassFigures.of(*row) for _, *row in rows if row[1] + row[2]]

    def summary_lines(self, tally: dict[str, Any]) -> Iterator[str]:
        if self.config.probabilities and self.counts.has_log_loss:
            yield from self._log_loss_line()

    def count_labels(self) -> int:
        return sum(map(bool, self.counts.table()[0]))

    def clipped_rows(self, model: Model, low: float, high: float) -> tuple[int, int]:
        return self.counts.changed_classes, self.counts.changed_classes

    def charts(self, model: Model) -> Iterator[Chart]:
        from vwlite.metrics import charts  # needs the `report` extra

        true, _, hits, *confusion = self.counts.table()
        if confusion:
            known = self.config.known_classes
            names = ClassIndex(self.config, model.task.last_class).names[:known]
            yield charts.confusion([row[:known] for row in confusion[:known]], names)
        else:
            yield charts.recalls([hit / all for hit, all in zip(hits, true, strict=True) if all])


class SoftmaxEvaluation(ClassEvaluation):
    """Its loss is the log loss."""

    loss_is_error_rate = False

    def constant_loss(self) -> float:
        return entropy(self.counts.table()[0]) * self.counts.sums["weight"]

    def figures(self) -> dict[str, Figure]:
        loss = self.average_loss()
        return super().figures() | ({"log loss": loss} if loss else {})
