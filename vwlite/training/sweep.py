"""Many models learning side by side from one read of the data."""

import math
import shlex
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from vwlite.core.batch import Batch, Fault
from vwlite.core.config import GRADIENT_FLAGS, LEARNER_FLAGS, Config
from vwlite.core.errors import UsageError
from vwlite.core.limits import require_memory
from vwlite.core.predictions import Predictions
from vwlite.learners.model import Model
from vwlite.training.feed import thread_count
from vwlite.training.listener import Listener
from vwlite.training.start import start_model
from vwlite.training.summary import average_losses
from vwlite.training.sweep_grid import Setting, candidates
from vwlite.training.trainee import OnFault, Ranking, Trainee, ValidationSet

# --tune compares learners that start at very different speeds, and only where they end matters.
LATE = "late progressive loss"


class _Mute(Listener):
    def warn(self, message: str) -> None: ...


class _Stopped(Exception):
    pass


@dataclass
class Candidate:
    flags: str
    trainee: Trainee
    plan: str  # candidates with the same one share their expanded examples
    failure: str | None = None
    faults: list[tuple[int, int]] = field(default_factory=list)  # in the rows at hand
    at_hand: list[Predictions] = field(default_factory=list)

    @property
    def loss(self) -> float:
        if _measure(self.trainee.config) == LATE:
            loss = self.trainee.metrics.curve.late_loss()
        else:
            loss, _ = average_losses(self.trainee)
        return math.inf if self.failure or loss is None else loss


class Sweep:
    """A Student. `config` is that of the options that all candidates share."""

    def __init__(self, given: Mapping[str, Any], config: Config, listener: Listener) -> None:
        self.config = config
        self._listener = listener
        chosen = bool({"initial_regressor", *LEARNER_FLAGS, *GRADIENT_FLAGS} & given.keys())
        self._candidates = [_enrol(given, setting) for setting in candidates(config, chosen)]
        if len({each.trainee.config.loss_function for each in self._candidates}) > 1:
            raise UsageError("these learners' default losses differ; give --loss_function")
        if not config.sparse_weights:
            require_memory(
                sum(each.trainee.model.rule.table.dense_bytes for each in self._candidates),
                f"a sweep of {len(self._candidates)} models",
                "lower -b, try fewer settings, or use --sparse_weights",
            )
        self._guides = _share_work(self._candidates)
        self._pool = ThreadPoolExecutor(thread_count(config))
        self.passes_done = 0

    @property
    def _active(self) -> list[Candidate]:
        return [each for each in self._candidates if not (each.failure or each.trainee.is_finished)]

    @property
    def is_finished(self) -> bool:
        return not self._active

    @property
    def ranking(self) -> list[Candidate]:
        return sorted(self._candidates, key=lambda each: (each.failure is not None, each.loss))

    @property
    def leader(self) -> Trainee:
        return self.ranking[0].trainee

    def prepare(self, batch: Batch) -> dict[str, Predictions]:
        """By plan. `learn` replaces them as it moves through a batch's pieces."""
        return {plan: guide.prepare(batch) for plan, guide in self._guides.items()}

    def learn(
        self, prepared: dict[str, Predictions], start: int, stop: int, on_fault: OnFault
    ) -> None:
        while start < stop:
            end, active = stop, self._active
            for plan, guide in self._guides.items():
                examples = prepared[plan].examples
                if not examples.start <= start < examples.stop:
                    prepared[plan] = guide.prepare(examples.batch, start)
                guide.learner.make_cells(prepared[plan])  # before the threads, which share an index
                end = min(end, prepared[plan].examples.stop)
            self._for_each(partial(_teach, prepared, start, end), active)
            if any(each.faults for each in active):
                self._judge(active, examples.batch, on_fault)
            start = end

    def _for_each(self, work: Callable[[Candidate], None], active: list[Candidate]) -> None:
        waiting = iter(active)

        def drain() -> None:
            for candidate in waiting:
                with suppress(_Stopped):
                    work(candidate)

        helpers = [self._pool.submit(drain) for _ in range(thread_count(self.config) - 1)]
        drain()
        for helper in helpers:
            helper.result()

    def _judge(self, active: list[Candidate], batch: Batch, on_fault: OnFault) -> None:
        """A row that no candidate can take is a bad line. Any other fault is the candidate's."""
        common = set.intersection(*(set(each.faults) for each in active))
        if all(set(each.faults) - common for each in active):  # none would be left
            common = set(max(each.faults for each in active))
        for row, fault in sorted(common):
            on_fault(batch, row, fault)
        for each in active:
            if own := sorted(set(each.faults) - common):
                row, fault = own[0]
                cause = "diverged" if fault == Fault.OVERFLOW else "had too many features"
                each.failure = f"{cause} at line {batch.describe(row)['line']}"
                self._listener.notice(f"{each.flags} {each.failure}, and drops out")
            each.faults.clear()

    def finish_pass(self, validation: ValidationSet | None = None) -> None:
        for each in self._active:
            each.trainee.finish_pass(validation)
        self.passes_done += 1

    def table(self) -> Ranking:
        rows = []
        for rank, each in enumerate(self.ranking, 1):
            if each.failure:
                rows.append(["-", "-", "-", f"{each.flags}  ({each.failure})"])
            else:
                best = each.trainee.passes.best_pass
                passes = each.trainee.passes_done if best is None else best + 1
                loss = f"{each.loss:.6f}" if math.isfinite(each.loss) else "n.a."
                rows.append([str(rank), loss, str(passes), each.flags])
        return ["rank", _measure(self.config), "passes", "flags"], rows


def _measure(config: Config) -> str:
    if config.holds_out:
        return "validation loss" if config.validation else "holdout loss"
    return LATE if config.tune else "progressive loss"


def _enrol(given: Mapping[str, Any], setting: Setting) -> Candidate:
    words = [
        f"--{name}" + ("" if value is True else f" {shlex.quote(str(value))}")
        for name, value in setting.items()
    ]
    model, _ = start_model({**given, **setting}, _Mute())
    return Candidate(
        " ".join(words) or "(the defaults)", Trainee(model, _Mute()), model.expander.plan.identity
    )


def _share_work(candidates: list[Candidate]) -> dict[str, Model]:
    """For each plan, the model that expands the examples and finds their cells for all of them."""
    guides: dict[str, Model] = {}
    for each in sorted(candidates, key=lambda each: each.trainee.model.rule.table.dense):
        model = each.trainee.model
        guide = guides.setdefault(each.plan, model)
        model.expander = guide.expander
        # Closing a loaded batch may add slots, which would then happen on many threads at once.
        if model is not guide and not (len(model.rule.open_batch) or len(guide.rule.open_batch)):
            model.rule.table.share_index(guide.rule.table)
    return guides


def _teach(prepared: dict[str, Predictions], start: int, stop: int, candidate: Candidate) -> None:
    shared, learner = prepared[candidate.plan], candidate.trainee.model.learner
    if not candidate.at_hand or candidate.at_hand[0].examples is not shared.examples:
        candidate.at_hand = [learner.prepare(shared.examples, shared)]
    candidate.trainee.learn(candidate.at_hand, start, stop, _noting(candidate))


def _noting(candidate: Candidate) -> OnFault:
    def note(_: Batch, row: int, fault: int) -> None:
        candidate.faults.append((row, fault))
        if not candidate.trainee.config.skip_bad_lines:
            raise _Stopped

    return note
