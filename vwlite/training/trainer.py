"""One model in a run, which learns or predicts rows and keeps their statistics."""

from collections.abc import Callable, Sequence

from vwlite.callbacks import Callbacks
from vwlite.core.backlog import Backlog
from vwlite.core.predictions import Predictions
from vwlite.core.typing import TYPE_CHECKING, Protocol
from vwlite.formats.model_files import ScratchModel
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.loader.chunks import Chunk
from vwlite.metrics.run_stats import RunStats
from vwlite.model.label_range import lower_side
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import Config
from vwlite.training.validation import Validation

if TYPE_CHECKING:
    from vwlite.inspection.audit import Audit


class Observer(Protocol):
    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        """Record rows that have just been learned or predicted."""


class Trainable(Protocol):
    """What a run trains: one Trainer, or a Sweep of several."""

    config: Config

    @property
    def leader(self) -> "Trainer":
        """Return the trainer whose model would be kept if the run ended now."""

    @property
    def models(self) -> Sequence[Model]:
        """Return the models that chunks should be prepared for."""

    @property
    def passes_done(self) -> int: ...

    @property
    def is_finished(self) -> bool: ...

    def defer_metrics(self, backlog: Backlog) -> None:
        """Leave the counting of metrics to a backlog's helpers, if that is safe."""

    def learn(self, chunk: Chunk, bad_lines: BadLinePolicy) -> int:
        """Learn from the first rows of a chunk, and return the next row."""

    def finish_pass(self, validation: Validation | None = None) -> None: ...


class Trainer:
    """A model with its statistics, its observers and the best pass so far."""

    def __init__(self, model: Model, callbacks: Callbacks) -> None:
        self.model = model
        self.config = model.config
        self.stats = RunStats(model.config, model.totals)
        label_range = model.task.least_label, model.task.greatest_label
        self.earlier_side = lower_side(model.config, label_range, model.totals)
        self.observers: list[Observer] = []
        self.best: ScratchModel | None = None  # unless the model itself is the best so far
        self.audit: Audit | None = None
        self.callbacks = callbacks

    @property
    def leader(self) -> "Trainer":
        return self

    @property
    def models(self) -> Sequence[Model]:
        return [self.model]

    @property
    def passes_done(self) -> int:
        return len(self.stats.passes.losses)

    @property
    def is_finished(self) -> bool:
        has_stalled = self.stats.passes.should_stop(self.config.early_terminate)
        return has_stalled or self.passes_done >= self.config.passes

    def defer_metrics(self, backlog: Backlog) -> None:
        self.stats.backlog = backlog

    def learn(self, chunk: Chunk, bad_lines: BadLinePolicy) -> int:
        """Learn from the first rows of a chunk, or predict them under -t. Return the next row."""
        task = self.audit or self.model.task
        return self._step(task.learn, self._record_training, chunk, bad_lines)

    def predict(self, chunk: Chunk, bad_lines: BadLinePolicy) -> int:
        """Predict the first rows of a chunk, which changes nothing that is saved."""
        return self._step(self.model.task.predict, self._record, chunk, bad_lines)

    def _validate(self, chunk: Chunk, bad_lines: BadLinePolicy) -> int:
        return self._step(self.model.task.predict, self.stats.metrics.add, chunk, bad_lines)

    def _step(
        self,
        run: Callable[[Predictions, int, int], int],
        record: Callable[[Predictions, int, int], None],
        chunk: Chunk,
        bad_lines: BadLinePolicy,
    ) -> int:
        predictions = chunk.first_piece(self.model)
        stop = min(chunk.stop, predictions.examples.stop)
        reached = run(predictions, chunk.start, stop)
        record(predictions, chunk.start, reached)
        if reached == stop:
            return stop
        bad_lines.handle(chunk.batch, reached, predictions.fault(reached))
        record(predictions, reached, reached + 1)  # so that -p stays aligned with the input
        return reached + 1

    def _record_training(self, predictions: Predictions, start: int, stop: int) -> None:
        self._record(predictions, start, stop, is_training=True)

    def _record(
        self, predictions: Predictions, start: int, stop: int, is_training: bool = False
    ) -> None:
        for row in self.stats.add(predictions, start, stop, is_training):
            self.callbacks.on_progress(row)
        for observer in self.observers:
            observer.add(predictions, start, stop)

    def name_classes(self, words: tuple[str, ...]) -> None:
        self.model.name_classes(words)
        self.config, counted = self.model.config, self.stats.state
        self.stats = RunStats(self.config, self.model.totals)
        self.stats.restore(counted)

    def finish_pass(self, validation: Validation | None = None) -> None:
        if self.model.task.can_learn:
            self.model.rule.finish_pass()
        if validation:
            validation.score(self._validate, self.model)
        self.stats.finish_pass()
        if self.stats.passes.last_is_best:
            self.best = None
        self.keep_if_best()

    def keep_if_best(self) -> None:
        """Set the model aside if the pass just ended is the best, and more are to come."""
        is_due = self.stats.passes.last_is_best and self.best is None and not self.is_finished
        if is_due and self.model.task.can_learn:
            self.best = ScratchModel(self.snapshot())

    def return_to_best(self) -> None:
        if self.best:
            del self.model  # so that there are never two tables
            self.model = Model.restore(self.best.snapshot(), self.config, fixed=False)
            self.stats.tally.state |= {"lifetime": self.model.totals}
            self.best = None

    def snapshot(self, predict_only: bool = False) -> Snapshot:
        """Return the model, with the totals of all the examples that it has been trained on."""
        if not self.config.testonly:
            self.model.totals = self.stats.tally.state["lifetime"]
        return (self.model.fixed() if predict_only else self.model).snapshot()
