"""The metrics of choosing among classes or lines that each have a cost."""

from collections.abc import Iterator

from vwlite.core.typing import Any
from vwlite.metrics.decision_counts import CostCounts
from vwlite.metrics.evaluation import Evaluation, Figure
from vwlite.options.config import Config


class CostEvaluation(Evaluation):
    counts: CostCounts

    def __init__(self, config: Config) -> None:
        self.config, self.counts = config, CostCounts(config)

    def constant_loss(self) -> float:
        (_, dearest), savings, _ = self.counts.table()
        return dearest - max(savings)

    def figures(self) -> dict[str, Figure]:
        (cheapest, _), _, wins = self.counts.table()
        weight = self.counts.sums["weight"]
        return {"accuracy": Figure(cheapest / weight, max(wins) / weight)}

    def in_words(self, figures: dict[str, Figure]) -> str:
        own, constant = figures["accuracy"]
        return (
            f"It makes a cheapest choice for {own:.1%} of the examples; "
            f"always choosing alike does for {constant:.1%}."
        )

    def summary_lines(self, tally: dict[str, Any]) -> Iterator[str]:
        if self.config.probabilities:
            yield from self._log_loss_line()
