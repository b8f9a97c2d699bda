"""The observer that keeps a trainer's metrics from pass to pass."""

from typing import Any

from vwlite.core.predictions import Predictions
from vwlite.metrics.counts import Counts
from vwlite.metrics.evaluation import Evaluation
from vwlite.metrics.history import LabelOrder, LearningCurve
from vwlite.options.config import Config
from vwlite.registry import load


class Metrics:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._new_evaluation = load(config.task.predictions.evaluation)
        self._running: Evaluation = self._new_evaluation(config)
        self._best: Evaluation = self._new_evaluation(config)  # of the best pass on held-out rows
        self._watches_order = not config.testonly
        self.order = LabelOrder()  # of the first pass
        self.curve = LearningCurve()
        # Where nothing is held out, the end of the curve is the best guide to the finished model.
        is_progressive = not (config.testonly or config.holds_out)
        self._draws_curve = is_progressive or config.report is not None

    @property
    def evaluation(self) -> Evaluation:
        """The evaluation of the examples behind the summary's average loss."""
        return self._best if self._config.holds_out else self._running

    @property
    def counts(self) -> Counts:
        return self.evaluation.counts

    @property
    def holdout_loss(self) -> float | None:
        """The average loss on the held-out rows of the pass under way, if it has had any."""
        sums = self._running.counts.sums
        return sums["loss"] / sums["weight"] if self._config.holds_out and sums["weight"] else None

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        self._running.counts.add(predictions, start, stop)
        if self._watches_order:
            self.order.add(predictions, start, stop)
        if self._draws_curve:
            self.curve.add(predictions, start, stop)

    def finish_pass(self, is_best: bool) -> None:
        self._watches_order = False
        if self._config.holds_out:
            if is_best or not self._best.counts.sums["examples"]:  # or no pass has been judged
                self._best = self._running
            self._running = self._new_evaluation(self._config)

    @property
    def state(self) -> dict[str, Any]:
        parts = {name: part.state for name, part in self._parts().items()}
        return parts | {"watches_order": self._watches_order}

    def merge(self, state: dict[str, Any]) -> None:
        """Add the state of a Metrics that has seen other examples under the same options."""
        for name, part in self._parts().items():
            part.merge(state[name])
        self._watches_order &= state["watches_order"]

    def _parts(self) -> dict[str, Counts | LabelOrder | LearningCurve]:
        return {
            "running": self._running.counts,
            "best": self._best.counts,
            "order": self.order,
            "curve": self.curve,
        }
