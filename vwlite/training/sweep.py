"""Many models learning side by side from one read of the data."""

import math
import shlex
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch, Fault
from vwlite.core.errors import UsageError
from vwlite.core.examples import Examples
from vwlite.core.limits import require_memory
from vwlite.core.predictions import Predictions
from vwlite.core.table import Places
from vwlite.loader.data_loader import thread_count
from vwlite.metrics.summary import average_losses
from vwlite.model.model import Model
from vwlite.options.config import GRADIENT_FLAGS, LEARNER_FLAGS, Config
from vwlite.training.start import start_model
from vwlite.training.sweep_grid import SHAPES_FEATURES, Setting, candidates
from vwlite.training.trainer import OnFault, Ranking, Trainee, ValidationSet

# --tune compares learners that start at very different speeds, and only where they end matters.
LATE = "late progressive loss"
FAILURES = {
    Fault.OVERFLOW: "diverged",
    Fault.TOO_MANY_FEATURES: "had too many features",
    Fault.TOO_MANY_INTERACTIONS: "had too many interactions",
}
CANDIDATE_BYTES = 128 << 10  # beside its table and its histograms
HISTOGRAM_BYTES = 384 << 10  # at its largest
PLAN_BYTES = 8 << 20  # for each thread: the expanded examples at hand, and their predictions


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
    faults: dict[int, int] = field(default_factory=dict)  # by row, among those at hand
    places: tuple[Examples, Places | None] | None = None  # of its cells, for the examples at hand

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
        self._candidates = _enrol_all(given, config, candidates(config, chosen))
        if len({each.trainee.config.loss_function for each in self._candidates}) > 1:
            raise UsageError("these learners' default losses differ; give --loss_function")
        self._guides = _share_work(self._candidates)
        self._pool = ThreadPoolExecutor(thread_count(config))
        # Candidates take turns with a thread's predictions, which are as large as a batch.
        self._spares: list[dict[str, Predictions]] = [{} for _ in range(thread_count(config))]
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

    def _for_each(
        self, work: Callable[[dict[str, Predictions], Candidate], None], active: list[Candidate]
    ) -> None:
        waiting = iter(active)

        def drain(spares: dict[str, Predictions]) -> None:
            for candidate in waiting:
                with suppress(_Stopped):
                    work(spares, candidate)

        helpers = [self._pool.submit(drain, spares) for spares in self._spares[1:]]
        drain(self._spares[0])
        for helper in helpers:
            helper.result()

    def _judge(self, active: list[Candidate], batch: Batch, on_fault: OnFault) -> None:
        """A row that no candidate can take is a bad line. Any other fault is the candidate's.
        Rows are judged in turn, so that it does not matter where a batch ends."""
        left = active
        for row in sorted({row for each in active for row in each.faults}):
            failed = [each for each in left if row in each.faults]
            if len(failed) == len(left):
                on_fault(batch, row, failed[0].faults[row])
                continue
            for each in failed:
                cause = FAILURES[Fault(each.faults[row])]
                each.failure = f"{cause} at line {batch.describe(row)['line']}"
                self._listener.notice(f"{each.flags} {each.failure}, and drops out")
            left = [each for each in left if not each.failure]
        for each in active:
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


def _enrol_all(
    given: Mapping[str, Any], config: Config, settings: list[Setting]
) -> list[Candidate]:
    """Make the candidates. One of each size comes first, to see whether all of them will fit."""
    sizes = [_part(setting, (*LEARNER_FLAGS, "bit_precision")) for setting in settings]
    plans = {_part(setting, SHAPES_FEATURES) for setting in settings}
    samples = {size: at for at, size in enumerate(sizes)}
    made = {at: _enrol(given, settings[at]) for at in samples.values()}
    needed = len(settings) * _fixed_bytes(config) + len(plans) * thread_count(config) * PLAN_BYTES
    advice = "try fewer settings"
    if not config.sparse_weights:
        needed += sum(made[samples[size]].trainee.model.rule.table.dense_bytes for size in sizes)
        advice = "lower -b, try fewer settings, or use --sparse_weights"
    require_memory(needed, f"a sweep of {len(settings)} models", advice)
    return [made.get(at) or _enrol(given, setting) for at, setting in enumerate(settings)]


def _fixed_bytes(config: Config) -> int:
    """Return the most that a candidate holds beside its table."""
    histograms = 4 if config.writes_metrics or not config.quiet else 1  # that of the labels
    if config.holds_out:  # the best pass's are kept too
        histograms *= 2
    return CANDIDATE_BYTES + histograms * HISTOGRAM_BYTES


def _part(setting: Setting, names: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple(setting.get(name) for name in names)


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


def _teach(
    prepared: dict[str, Predictions],
    start: int,
    stop: int,
    spares: dict[str, Predictions],
    candidate: Candidate,
) -> None:
    plan, learner = candidate.plan, candidate.trainee.model.learner
    examples = prepared[plan].examples
    if plan not in spares or spares[plan].examples is not examples:
        spares[plan] = learner.prepare(examples)
    known = candidate.places[1] if candidate.places and candidate.places[0] is examples else None
    places = learner.borrow(spares[plan], prepared[plan], known)
    candidate.places = (examples, places) if stop < examples.stop else None
    candidate.trainee.learn([spares[plan]], start, stop, _noting(candidate))


def _noting(candidate: Candidate) -> OnFault:
    def note(_: Batch, row: int, fault: int) -> None:
        candidate.faults[row] = fault
        if not candidate.trainee.config.skip_bad_lines:
            raise _Stopped

    return note
