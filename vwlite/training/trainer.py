"""One model's part in a run: it learns or predicts rows, and keeps count of how that goes."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any, Protocol

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.predictions import Predictions
from vwlite.metrics.observer import Metrics
from vwlite.metrics.tally import Tally
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import Config
from vwlite.training.stopping import KeptModel, PassLosses

OnFault = Callable[[Batch, int, int], None]  # the batch, the row, and the fault found there
Ranking = tuple[list[str], list[list[str]]]  # column titles, and rows


class Observer(Protocol):
    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        """Take note of some rows that have just been learned or predicted."""


class ValidationSet(Protocol):
    def read(self, prepare: Callable[[Batch], Any]) -> Iterator[tuple[Batch, Any, int, int]]: ...

    def on_fault(self, batch: Batch, row: int, fault: int) -> None: ...


class Student(Protocol):
    """What a run teaches: one trainee, or several side by side."""

    config: Config

    @property
    def leader(self) -> "Trainee":
        """The one whose model and figures would be the run's, were it to end now."""

    @property
    def passes_done(self) -> int: ...

    @property
    def is_finished(self) -> bool: ...

    def prepare(self, batch: Batch) -> Any:
        """The work on a batch that any thread may do ahead of time."""

    def learn(self, prepared: Any, start: int, stop: int, on_fault: OnFault) -> None:
        """Work through some rows. If `on_fault` returns, the faulty row is passed over."""

    def finish_pass(self, validation: ValidationSet | None = None) -> None: ...

    def table(self) -> Ranking | None:
        """How the trainees compare, if there are several."""


class Trainee:
    def __init__(self, model: Model, listener: Listener) -> None:
        self.model = model
        self.config = model.config
        self.tally = Tally(model.config, model.totals)
        self.passes = PassLosses()
        self.best: KeptModel | None = None  # unless the model itself is the best so far
        self.metrics = Metrics(model.config)
        self.observers: list[Observer] = [self.metrics]
        self.audit: Callable[[Predictions, int, int], int] | None = None  # runs the learner
        self._listener = listener

    def prepare(self, batch: Batch) -> list[Predictions]:
        """For `learn`, which replaces the one item as it moves through a batch's pieces."""
        return [self.model.prepare(batch)]

    def learn(self, prepared: list[Predictions], start: int, stop: int, on_fault: OnFault) -> None:
        self._work_through(prepared, start, stop, on_fault, self._run, self._report)

    def _work_through(
        self,
        prepared: list[Predictions],
        start: int,
        stop: int,
        on_fault: OnFault,
        run: Callable[[Predictions, int, int], int],
        report: Callable[[Predictions, int, int], None],
    ) -> None:
        while start < stop:
            batch = prepared[0].examples.batch
            if not prepared[0].examples.start <= start < prepared[0].examples.stop:
                prepared[0] = self.model.prepare(batch, start)
            [predictions] = prepared
            end = min(stop, predictions.examples.stop)
            reached = run(predictions, start, end)
            report(predictions, start, reached)
            if reached < end:
                on_fault(batch, reached, predictions.fault(reached))
                report(predictions, reached, reached + 1)
            start = min(reached + 1, end)

    def _run(self, predictions: Predictions, start: int, stop: int) -> int:
        return (self.audit or self.model.learner.run)(predictions, start, stop)

    def _report(self, predictions: Predictions, start: int, stop: int) -> None:
        for row in self.tally.add(predictions, start, stop):
            self._listener.progressed(row)
        for observer in self.observers:
            observer.add(predictions, start, stop)

    def _report_validation(self, predictions: Predictions, start: int, stop: int) -> None:
        self.tally.add_held_out(predictions, start, stop)
        self.metrics.add(predictions, start, stop)

    def finish_pass(self, validation: ValidationSet | None = None) -> None:
        if self.model.learner.learns:
            self.model.rule.finish_pass()
        if validation:
            run, report = self.model.learner.run, self._report_validation
            for _, prepared, start, stop in validation.read(self.prepare):
                self._work_through(prepared, start, stop, validation.on_fault, run, report)
        loss, log_loss = self.tally.finish_pass()
        self.passes.losses.append(loss)
        self.passes.log_losses.append(log_loss)
        self.metrics.finish_pass(self.passes.last_is_best)
        self._choose_progress_loss()
        if self.passes.last_is_best:
            self.best = None
        self.keep_if_best()

    def keep_if_best(self) -> None:
        """Set the model aside if the pass just ended is the best, and more are to come."""
        is_due = self.passes.last_is_best and self.best is None and not self.is_finished
        if is_due and self.model.learner.learns:
            self.best = KeptModel(self.snapshot())

    def _choose_progress_loss(self) -> None:
        interleaved = self.config.holds_out and self.config.validation is None
        self.tally.shows_holdout = interleaved and self.passes_done > 0

    @property
    def leader(self) -> "Trainee":
        return self

    def table(self) -> None:
        return None

    @property
    def passes_done(self) -> int:
        return len(self.passes.losses)

    @property
    def is_finished(self) -> bool:
        done = self.passes_done >= self.config.passes
        return done or self.passes.should_stop(self.config.early_terminate)

    def return_to_best(self) -> None:
        """Make the model that of the best pass."""
        if self.best:
            del self.model  # so that there are never two tables
            self.model = Model.restore(self.best.snapshot(), self.config, fixed=False)
            self.tally.state = self.tally.state | {"lifetime": self.model.totals}
            self.best = None

    def snapshot(self, predict_only: bool = False) -> Snapshot:
        if not self.config.testonly:
            self.model.totals = self.tally.state["lifetime"]
        return (self.model.fixed() if predict_only else self.model).snapshot()

    def run_state(self) -> dict[str, Any]:
        """What a checkpoint keeps beside the model."""
        return {
            "tally": self.tally.state,
            "passes": asdict(self.passes),
            "metrics": self.metrics.state,
            "learner": self.model.learner.run_state,
        }

    def restore_run_state(self, state: dict[str, Any]) -> None:
        self.tally.state = state["tally"]
        self.passes = PassLosses(**state["passes"])
        self.metrics.absorb(state["metrics"])
        self._choose_progress_loss()
        self.model.learner.restore_run_state(state["learner"])
