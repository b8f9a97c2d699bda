"""The trainer of --coord_descent, which keeps a pass's rows and solves when it ends.

It predicts them only then, so that every output describes the final model.
"""

from collections.abc import Callable, Iterator
from functools import partial

from vwlite.callbacks import Callbacks, plural
from vwlite.core.batch import HELD_OUT, Batch
from vwlite.core.errors import UsageError
from vwlite.core.limits import describe_bytes, require_memory
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.loader.chunks import Chunk, thread_count
from vwlite.metrics.run_stats import PassLosses
from vwlite.model.descent.columns import Columns, batch_bytes
from vwlite.model.descent.group import Status
from vwlite.model.descent.solver import Solution, Solver, memory_needed
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import Config
from vwlite.training.rows import train_rows
from vwlite.training.trainer import Trainer
from vwlite.training.validation import Validation

SLOW_ROUND = 10**10  # values read

Evaluate = Callable[[], float | None]  # the model's loss on rows that it has not learned


class DescentTrainer(Trainer):
    def __init__(self, model: Model, callbacks: Callbacks) -> None:
        super().__init__(model, callbacks)
        self._forget_rows()
        for warning in _idle_options(model.config):
            callbacks.warn(warning)

    def _forget_rows(self) -> None:
        self._kept: dict[Batch, tuple[int, int]] = {}  # some rows, without their expanded examples
        self._kept_bytes = 0
        self._columns = Columns(self.config, self.model.task)

    def learn(self, chunk: Chunk, bad_lines: BadLinePolicy) -> int:
        """Count and keep the first rows of a chunk. A skipped line is reported later, in turn."""
        batch, start, stop, *_ = chunk
        examples = chunk.first_piece(self.model).examples
        stop = min(stop, examples.stop)
        reached = self._columns.count(examples, start, stop)
        if reached < stop and not bad_lines.skips:
            bad_lines.handle(batch, reached)
        stop, self._bad_lines = min(reached + 1, stop), bad_lines
        if batch in self._kept:
            start, _ = self._kept[batch]
        else:
            self._kept_bytes += batch_bytes(batch)
        self._kept[batch] = start, stop
        if stop == len(batch):
            self._require_memory()
        return stop

    def _replay(self, chunk: Chunk, bad_lines: BadLinePolicy) -> int:
        task = self.audit or self.model.task
        return self._step(task.predict, self._record_training, chunk, bad_lines)

    def snapshot(self, predict_only: bool = False) -> Snapshot:
        if self._kept:
            raise UsageError("--coord_descent has no model until it has read all its input")
        return super().snapshot(predict_only)

    def finish_pass(self, validation: Validation | None = None) -> None:
        try:
            if self._columns.row_count:
                self._solve(validation)
            for batch, (start, stop) in self._kept.items():
                train_rows(self._replay, Chunk.of(batch).rows(start, stop), self._bad_lines)
        finally:
            self._forget_rows()
        super().finish_pass(validation)

    def _require_memory(self) -> int:
        columns = self._columns
        needed = self._kept_bytes + memory_needed(self.model, columns, thread_count(self.config))
        require_memory(
            needed,
            f"--coord_descent, for the first {plural(columns.row_count, 'example')} alone,",
            "use fewer examples or interactions, or a learner that streams, such as --ftrl",
        )
        return needed

    def _solve(self, validation: Validation | None) -> None:
        self._announce(self._require_memory())
        self._fill_columns()
        solver = Solver(self.model, self._columns, thread_count(self.config))
        has_holdout = validation or self._columns.held_out_count
        evaluate = partial(self._holdout_loss, validation) if has_holdout else None
        solver.store(_run_rounds(solver, self.config, evaluate, self.callbacks))

    def _announce(self, needed: int) -> None:
        config, columns = self.config, self._columns
        self.callbacks.notice(
            f"solving for {plural(len(columns), 'feature')} over "
            f"{plural(columns.row_count, 'example')} with {plural(columns.entry_count, 'value')}, "
            f"in about {describe_bytes(needed)} of memory"
        )
        picks = min(config.selector_top_k or len(columns), len(columns))
        if config.feature_selector == "greedy" and picks * columns.entry_count > SLOW_ROUND:
            self.callbacks.warn(
                f"each greedy round reads all the data {picks:,} times; lower --selector_top_k"
            )

    def _fill_columns(self) -> None:
        self._columns.allocate()
        for batch, (start, stop) in self._kept.items():
            self.callbacks.check_for_stop()
            while start < stop:
                examples = self.model.expander.expand(batch, start)
                self._columns.fill(examples, stop)
                start = examples.stop

    def _holdout_loss(self, validation: Validation | None) -> float | None:
        """Return the held-out loss, measured as the summary will measure it."""
        scorer = Trainer(self.model, Callbacks())
        silent = BadLinePolicy(skips=True, max_shown=0)  # the final model reports a bad line
        for batch, (start, stop) in self._kept.items():
            first = batch.find(HELD_OUT, start, stop)
            train_rows(scorer.predict, Chunk.of(batch).rows(first, stop), silent)
        scorer.finish_pass(validation)
        return scorer.stats.passes.losses[0]


def _run_rounds(
    solver: Solver, config: Config, evaluate: Evaluate | None, callbacks: Callbacks
) -> Solution:
    """Return the last solution or, with `evaluate`, the best."""
    losses, best = PassLosses(), None
    measure = "validation loss" if config.validation else "holdout loss"
    for _ in range(config.cd_rounds):
        callbacks.check_for_stop()
        if not solver.run_round():
            break
        solution = solver.solution()
        line = (
            f"round {solution.rounds}: objective {solution.objective:.9g}, "
            f"{plural(solution.nonzero_count, 'non-zero weight')}"
        )
        if evaluate:
            solver.store(solution)
            losses.append(loss := evaluate())
            best = solution if losses.last_is_best else best
            line += "" if loss is None else f", {measure} {loss:.6f}"
        callbacks.notice(line)
        if losses.should_stop(config.early_terminate):
            break
    if best is None:
        _explain_stop(last := solver.solution(), config, callbacks)
        return last
    callbacks.notice(f"keeping round {best.rounds}, which has the least {measure}")
    return best


def _explain_stop(solution: Solution, config: Config, callbacks: Callbacks) -> None:
    rounds = plural(solution.rounds, "round")
    if Status.STALLED in solution.statuses:
        callbacks.warn(
            "--coord_descent stopped short of the optimum, as no step lowered the objective; "
            "rescale extreme values or base predictions, or raise --l2"
        )
    elif Status.RUNNING not in solution.statuses:
        callbacks.notice(f"converged after {rounds}")
    elif config.cd_tol:
        callbacks.warn(
            f"--coord_descent has not been seen to converge in {rounds}; "
            "raise --cd_rounds or --l2, or go on with -i"
        )


def _idle_options(config: Config) -> Iterator[str]:
    selector = config.feature_selector
    if "selector_top_k" in config.given and selector not in ("greedy", "thrifty"):
        yield f"--selector_top_k does nothing for --feature_selector {selector}"
    if "learning_rate" in config.given and selector in ("centred", "active"):
        yield f"--learning_rate does nothing for --feature_selector {selector}"
    if config.shuffle:
        yield "--shuffle does not change what --coord_descent learns"
