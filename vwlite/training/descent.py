"""The trainee of --coord_descent. It keeps the rows of a pass, solves when the pass ends, and only
then predicts them, so that every output and figure describes the final model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.errors import UsageError
from vwlite.core.limits import describe_bytes, require_memory
from vwlite.core.predictions import Predictions
from vwlite.loader.data_loader import thread_count
from vwlite.model.descent.columns import Columns, batch_bytes
from vwlite.model.descent.solver import Solver, memory_needed
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import Config
from vwlite.training.descent_rounds import run_rounds
from vwlite.training.input_warnings import plural
from vwlite.training.trainer import OnFault, Trainee, ValidationSet

SLOW_ROUND = 10**10  # values read


@dataclass
class _Rows:
    batch: Batch
    start: int
    stop: int
    on_fault: OnFault
    any_held_out: bool = False


class DescentTrainee(Trainee):
    """While its learner is set not to learn, it is an ordinary trainee."""

    def __init__(self, model: Model, listener: Listener) -> None:
        super().__init__(model, listener)
        self._forget_rows()
        for warning in _idle_options(model.config):
            listener.warn(warning)

    def _forget_rows(self) -> None:
        self._kept: list[_Rows] = []
        self._kept_bytes = 0
        self._columns = Columns(self.config)

    def learn(self, prepared: list[Predictions], start: int, stop: int, on_fault: OnFault) -> None:
        held_out_before = self._columns.held_out_count
        super().learn(prepared, start, stop, on_fault)
        if not self.model.learner.learns:
            return
        batch = prepared[0].examples.batch
        if not self._kept or self._kept[-1].batch is not batch or self._kept[-1].stop != start:
            self._kept.append(_Rows(batch, start, stop, on_fault))
            self._kept_bytes += batch_bytes(batch)
        self._kept[-1].stop = stop
        self._kept[-1].any_held_out |= self._columns.held_out_count > held_out_before
        if stop == len(batch):
            self._require_memory()

    def _run(self, predictions: Predictions, start: int, stop: int) -> int:
        if not self.model.learner.learns:
            return super()._run(predictions, start, stop)
        reached = self._columns.count(predictions.examples, start, stop)
        if reached < stop:  # the learner copies the row's fault to where `learn` looks for it
            super()._run(predictions, reached, reached + 1)
        return reached

    def _report(self, predictions: Predictions, start: int, stop: int) -> None:
        if not self.model.learner.learns:
            super()._report(predictions, start, stop)

    def snapshot(self, predict_only: bool = False) -> Snapshot:
        if self._kept:
            raise UsageError("--coord_descent has no model until it has read all its input")
        return super().snapshot(predict_only)

    def finish_pass(self, validation: ValidationSet | None = None) -> None:
        learner = self.model.learner
        learned, learner.learns = learner.learns, False
        try:
            if self._columns.row_count:
                self._solve(validation)
            for rows in self._kept:
                self.learn(
                    [self.model.prepare(rows.batch, rows.start)],
                    rows.start,
                    rows.stop,
                    rows.on_fault,
                )
            super().finish_pass(validation)
        finally:
            learner.learns = learned
            self._forget_rows()

    def _require_memory(self) -> int:
        columns = self._columns
        needed = self._kept_bytes + memory_needed(self.model, columns, thread_count(self.config))
        require_memory(
            needed,
            f"--coord_descent, for the first {plural(columns.row_count, 'example')} alone,",
            "use fewer examples or interactions, or a learner that streams, such as --ftrl",
        )
        return needed

    def _solve(self, validation: ValidationSet | None) -> None:
        columns, learner = self._columns, self.model.learner
        self._announce(self._require_memory())
        self._fill_columns()
        learner.least_label = min(learner.least_label, columns.least_label)
        learner.greatest_label = max(learner.greatest_label, columns.greatest_label)
        if columns.last_class >= 0:
            learner.last_class = columns.last_class
        solver = Solver(self.model, columns, thread_count(self.config))
        is_judged = validation or columns.held_out_count
        judge = partial(self._holdout_loss, validation) if is_judged else None
        solver.store(run_rounds(solver, self.config, judge, self._listener))

    def _announce(self, needed: int) -> None:
        config, columns = self.config, self._columns
        self._listener.notice(
            f"solving for {plural(len(columns), 'feature')} over "
            f"{plural(columns.row_count, 'example')} with {plural(columns.entry_count, 'value')}, "
            f"in about {describe_bytes(needed)} of memory"
        )
        picks = min(config.selector_top_k or len(columns), len(columns))
        if config.feature_selector == "greedy" and picks * columns.entry_count > SLOW_ROUND:
            self._listener.warn(
                f"each greedy round reads all the data {picks:,} times; lower --selector_top_k"
            )

    def _fill_columns(self) -> None:
        self._columns.allocate()
        for rows in self._kept:
            self._listener.check_for_stop()
            start = rows.start
            while start < rows.stop:
                examples = self.model.expander.expand(rows.batch, start)
                self._columns.fill(examples, rows.stop)
                start = examples.stop

    def _holdout_loss(self, validation: ValidationSet | None) -> float | None:
        """Measured as the summary will measure it."""
        judge = Trainee(self.model, Listener())
        for rows in self._kept:
            if rows.any_held_out:
                prepared = [self.model.prepare(rows.batch, rows.start)]
                # A row that cannot be scored is reported once, by the final model.
                judge.learn(prepared, rows.start, rows.stop, lambda *_: None)
        judge.finish_pass(validation)
        return judge.passes.losses[0]


def _idle_options(config: Config) -> Iterator[str]:
    selector = config.feature_selector
    if "selector_top_k" in config.given and selector not in ("greedy", "thrifty"):
        yield f"--selector_top_k does nothing for --feature_selector {selector}"
    if "learning_rate" in config.given and selector == "active":
        yield "--learning_rate does nothing for --feature_selector active"
    if config.shuffle:
        yield "--shuffle does not change what --coord_descent learns"
