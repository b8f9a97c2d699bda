"""The observer that keeps a trainer's metrics from pass to pass."""

from typing import Any

from vwlite.core.predictions import Predictions
from vwlite.metrics.counts import ClassCounts, ScalarCounts
from vwlite.metrics.history import LabelOrder, LearningCurve
from vwlite.options.config import Config


class Metrics:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._running = self._new_counts()
        self._best = self._new_counts()  # of the best finished pass, with holdout on
        self._watches_order = not config.testonly
        self.order = LabelOrder()  # of the first pass
        self.curve = LearningCurve()
        # Where nothing is held out, the end of the curve is what tells of the finished model.
        is_progressive = not (config.testonly or config.holds_out)
        self._draws_curve = is_progressive or config.report is not None

    def _new_counts(self) -> ScalarCounts | ClassCounts:
        return ClassCounts(self._config) if self._config.oaa else ScalarCounts(self._config)

    @property
    def counts(self) -> ScalarCounts | ClassCounts:
        """Of the examples behind the summary's average loss."""
        return self._best if self._config.holds_out else self._running

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        self._running.add(predictions, start, stop)
        if self._watches_order:
            self.order.add(predictions, start, stop)
        if self._draws_curve:
            self.curve.add(predictions, start, stop)

    def finish_pass(self, is_best: bool) -> None:
        self._watches_order = False
        if self._config.holds_out:
            if is_best or not self._best.sums["examples"]:  # unjudged, the last pass is kept
                self._best = self._running
            self._running = self._new_counts()

    @property
    def state(self) -> dict[str, Any]:
        """Plain data, fit for JSON."""
        parts = {name: part.state for name, part in self._parts().items()}
        return parts | {"watches_order": self._watches_order}

    def merge(self, state: dict[str, Any]) -> None:
        """Add in the state of another, which has seen other examples under the same options."""
        for name, part in self._parts().items():
            part.merge(state[name])
        self._watches_order &= state["watches_order"]

    def _parts(self) -> dict[str, Any]:
        return {
            "running": self._running,
            "best": self._best,
            "order": self.order,
            "curve": self.curve,
        }
