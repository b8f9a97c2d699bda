"""All that is counted while a model learns or predicts."""

from array import array
from collections.abc import Mapping
from functools import partial
from typing import Any

from vwlite.callbacks import ProgressRow
from vwlite.core.backlog import Backlog
from vwlite.core.predictions import Predictions
from vwlite.metrics.observer import Metrics
from vwlite.metrics.tally import Tally
from vwlite.options.config import Config


class PassLosses:
    """The holdout loss of each finished pass, or None where there was nothing to measure it on."""

    def __init__(self) -> None:
        self.losses: list[float | None] = []
        self.best_pass: int | None = None  # counted from 0
        self._best_loss = 0.0

    def append(self, loss: float | None) -> None:
        if loss is not None:
            rounded = array("f", [loss])[0]  # as VW compares them; the first best wins
            if self.best_pass is None or rounded < self._best_loss:
                self.best_pass, self._best_loss = len(self.losses), rounded
        self.losses.append(loss)

    @property
    def last_is_best(self) -> bool:
        return self.best_pass == len(self.losses) - 1

    def should_stop(self, patience: int) -> bool:
        return self.best_pass is not None and len(self.losses) - 1 - self.best_pass >= patience


class RunStats:
    """VW's totals, the loss of each pass, and the sums behind the metrics."""

    def __init__(self, config: Config, totals: Mapping[str, float], keeps_metrics: bool) -> None:
        """Start from the `totals` that the model has from earlier runs."""
        self.tally = Tally(config, dict(totals))
        self.passes = PassLosses()
        self.backlog = Backlog()  # of rows that the metrics have yet to count
        self._metrics = Metrics(config)
        self._keeps_metrics = keeps_metrics
        self._interleaves_holdout = config.holds_out and config.validation is None

    @property
    def metrics(self) -> Metrics:
        self.backlog.finish()
        return self._metrics

    def add(
        self, predictions: Predictions, start: int, stop: int, is_training: bool
    ) -> list[ProgressRow]:
        """Count some rows, and return the progress rows that fall due among them."""
        if self._keeps_metrics:
            self.backlog.add(partial(self._metrics.add, predictions, start, stop))
        return self.tally.add(predictions, start, stop, is_training)

    def finish_pass(self) -> None:
        self.passes.append(self.metrics.holdout_loss)
        self.metrics.finish_pass(self.passes.last_is_best)
        self.tally.shows_holdout = self._interleaves_holdout

    @property
    def state(self) -> dict[str, Any]:
        """The statistics as plain data, for a checkpoint."""
        passes = {"losses": self.passes.losses}
        return {"tally": self.tally.state, "passes": passes, "metrics": self.metrics.state}

    def restore(self, state: dict[str, Any]) -> None:
        self.tally.state = state["tally"]
        for loss in state["passes"]["losses"]:
            self.passes.append(None if loss is None else float(loss))
            self.tally.shows_holdout = self._interleaves_holdout
        self.metrics.merge(state["metrics"])
