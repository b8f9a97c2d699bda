"""All that is counted while a model learns or predicts."""

from array import array
from collections.abc import Callable, Mapping
from functools import partial

from vwlite.callbacks import ProgressRow
from vwlite.core.backlog import Backlog
from vwlite.core.predictions import Predictions
from vwlite.core.typing import Any
from vwlite.metrics.counts import Counts
from vwlite.metrics.evaluation import Evaluation
from vwlite.metrics.history import LabelOrder, LearningCurve
from vwlite.metrics.tally import Tally
from vwlite.options.config import Config
from vwlite.registry import load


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

    def add(
        self, predictions: Predictions, start: int, stop: int, is_training: bool = False
    ) -> None:
        self._running.counts.add(predictions, start, stop)
        if self._watches_order and is_training:
            self.order.add(predictions, start, stop)
        if self._draws_curve:
            self.curve.add(predictions, start, stop)

    def finish_pass(self, is_best: bool) -> None:
        self._watches_order = False
        if self._config.holds_out:
            if is_best or not self._best.counts.sums["examples"]:  # or no pass has been judged
                self._best = self._running
            self._running = self._new_evaluation(self._config)
        else:
            self._running.counts.finish_pass()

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


class RunStats:
    """VW's totals, the loss of each pass, and the sums behind the metrics."""

    def __init__(self, config: Config, totals: Mapping[str, float]) -> None:
        """Start from the `totals` that the model has from earlier runs."""
        self.tally = Tally(config, dict(totals))
        self.passes = PassLosses()
        self.backlog: Backlog | None = None  # of rows yet to be counted, if other threads help
        self._metrics = Metrics(config)
        self._interleaves_holdout = config.holds_out and config.validation is None

    @property
    def metrics(self) -> Metrics:
        self.catch_up()
        return self._metrics

    def defer(self, work: Callable[[], None]) -> None:
        """Leave some counting to the backlog or, if there is none, do it now."""
        if self.backlog:
            self.backlog.add(work)
        else:
            work()

    def catch_up(self) -> None:
        if self.backlog:
            self.backlog.finish()

    def add(
        self, predictions: Predictions, start: int, stop: int, is_training: bool
    ) -> list[ProgressRow]:
        """Count some rows, and return the progress rows that fall due among them."""
        self.defer(partial(self._metrics.add, predictions, start, stop, is_training))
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
