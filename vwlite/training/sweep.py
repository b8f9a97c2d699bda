"""Many models learning side by side from one read of the data."""

import math
import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from vwlite.callbacks import Callbacks
from vwlite.core.backlog import Backlog
from vwlite.core.batch import OVERFLOW, TOO_MANY_FEATURES, TOO_MANY_INTERACTIONS
from vwlite.core.errors import UsageError
from vwlite.core.limits import require_memory
from vwlite.core.predictions import Predictions
from vwlite.loader.bad_lines import BadLineError, BadLinePolicy
from vwlite.loader.chunks import Chunk, thread_count
from vwlite.metrics.summary import average_loss
from vwlite.model.model import Model
from vwlite.options.config import Config, Options
from vwlite.registry.rules import GRADIENT_FLAGS, RULE_FLAGS
from vwlite.training.results import Ranking
from vwlite.training.start import start_model
from vwlite.training.sweep_grid import SHAPES_FEATURES, Setting, candidates
from vwlite.training.trainer import Trainer
from vwlite.training.validation import Validation

# --tune compares learners that start at very different speeds, and only where they end matters.
LATE = "late progressive loss"
LATE_SHARE = 0.5  # of the examples
FAILURES = {
    OVERFLOW: "diverged",
    TOO_MANY_FEATURES: "had too many features",
    TOO_MANY_INTERACTIONS: "had too many interactions",
}
CANDIDATE_BYTES = 128 << 10  # beside its table and its histograms
HISTOGRAM_BYTES = 384 << 10  # at its largest
PLAN_BYTES = 8 << 20  # for each thread: the expanded examples at hand, and their predictions
_STOP_AT_BAD_LINE = BadLinePolicy(skips=False)

ByPlan = dict[str, Predictions]


class _Silent(Callbacks):
    def warn(self, message: str) -> None: ...


@dataclass
class Candidate:
    flags: str
    trainer: Trainer
    plan: str  # candidates with the same one share their expanded examples
    failure: str | None = None
    reached: int = 0  # the row at which it last stopped
    fault: int = 0  # of that row, if it could not take it

    @property
    def loss(self) -> float:
        if self.trainer.config.task.labels.is_logged:
            found = self.trainer.stats.metrics.evaluation.off_policy()
            loss = found.cost if found else None
        elif _loss_name(self.trainer.config) == LATE:
            _, loss = self.trainer.stats.metrics.curve.latest(LATE_SHARE)
        else:
            loss = average_loss(self.trainer.stats)
        return math.inf if self.failure or loss is None else loss


class Sweep:
    """Trains all the candidates as one Trainable. `config` holds their common options."""

    def __init__(self, given: Options, config: Config, callbacks: Callbacks) -> None:
        self.config = config
        self._callbacks = callbacks
        chosen = bool({"initial_regressor", *RULE_FLAGS, *GRADIENT_FLAGS} & given.keys())
        self._candidates = _build_candidates(given, config, candidates(config, chosen))
        if len({each.trainer.config.loss_function for each in self._candidates}) > 1:
            raise UsageError("these learners' default losses differ; give --loss_function")
        if config.passes > 1 and not (config.holds_out or config.task.labels.is_logged):
            callbacks.warn(
                "later passes are judged on examples already learned, so the candidate that "
                "overfits most may win; leave out --holdout_off, or give --validation"
            )
        self._owners = _share_work(self._candidates)
        self._pool = ThreadPoolExecutor(thread_count(config))
        # Candidates take turns with a thread's predictions, which are as large as a batch.
        self._spares: list[ByPlan] = [{} for _ in range(thread_count(config))]
        self.passes_done = 0

    @property
    def _active(self) -> list[Candidate]:
        return [each for each in self._candidates if not (each.failure or each.trainer.is_finished)]

    @property
    def is_finished(self) -> bool:
        return not self._active

    @property
    def ranking(self) -> list[Candidate]:
        return sorted(self._candidates, key=lambda each: (each.failure is not None, each.loss))

    @property
    def leader(self) -> Trainer:
        return self.ranking[0].trainer

    @property
    def models(self) -> Sequence[Model]:
        return list(self._owners.values())

    @property
    def all_models(self) -> Sequence[Model]:
        return [each.trainer.model for each in self._candidates]

    def defer_metrics(self, backlog: Backlog) -> None:
        """Decline, since the next candidate writes over the predictions that are to be counted."""

    def learn(self, chunk: Chunk, bad_lines: BadLinePolicy) -> int:
        """Have every candidate learn from the first rows of a chunk, and return the next row."""
        batch, start, stop, *_ = chunk
        shared = {plan: chunk.first_piece(owner) for plan, owner in self._owners.items()}
        for plan, predictions in shared.items():  # before the threads, which share an index
            self._owners[plan].task.look_up(predictions)
            stop = min(stop, predictions.examples.stop)
        active = self._active
        self._train_all(active, shared, chunk.rows(start, stop))

        # A row that no candidate can take is a bad line. Any other fault is the candidate's own.
        failed = sorted((each for each in active if each.fault), key=lambda each: each.reached)
        reached = max(each.reached for each in active)
        for each in failed:
            if each.reached == reached:
                bad_lines.handle(batch, reached, each.fault)
                return reached + 1
            line = batch.describe(each.reached)["line"]
            each.failure = f"{FAILURES[each.fault]} at line {line}"
            self._callbacks.notice(f"{each.flags} {each.failure}, and drops out")
        return stop

    def _train_all(self, active: list[Candidate], shared: ByPlan, chunk: Chunk) -> None:
        waiting = iter(active)

        def drain(spares: ByPlan) -> None:
            for candidate in waiting:
                _train(candidate, chunk, shared, spares)

        futures = [self._pool.submit(drain, spares) for spares in self._spares[1:]]
        drain(self._spares[0])
        for future in futures:
            future.result()

    def finish_pass(self, validation: Validation | None = None) -> None:
        for each in self._active:
            each.trainer.finish_pass(validation)
        self.passes_done += 1

    def table(self) -> Ranking:
        rows = []
        for rank, each in enumerate(self.ranking, 1):
            if each.failure:
                rows.append(["-", "-", "-", f"{each.flags}  ({each.failure})"])
            else:
                best = each.trainer.stats.passes.best_pass
                passes = each.trainer.passes_done if best is None else best + 1
                shown = 0 - each.loss if self.config.reward else each.loss
                loss = f"{shown:.6f}" if math.isfinite(each.loss) else "n.a."
                rows.append([str(rank), loss, str(passes), each.flags])
        return ["rank", _loss_name(self.config), "passes", "flags"], rows


def _loss_name(config: Config) -> str:
    if config.task.labels.is_logged:
        return f"estimated {'reward' if config.reward else 'cost'}"
    if config.holds_out:
        return "validation loss" if config.validation else "holdout loss"
    return LATE if config.tune else "progressive loss"


def _build_candidates(given: Options, config: Config, settings: list[Setting]) -> list[Candidate]:
    """Build one candidate of each size, check that all will fit, and build the rest."""
    sizes = [_part(setting, (*RULE_FLAGS, "bit_precision", "cb_type")) for setting in settings]
    plans = {_part(setting, (*SHAPES_FEATURES, "cb_type", "bag", "cover")) for setting in settings}
    samples = {size: at for at, size in enumerate(sizes)}
    made = {at: _build_candidate(given, settings[at]) for at in samples.values()}
    needed = len(settings) * _fixed_bytes(config) + len(plans) * thread_count(config) * PLAN_BYTES
    remedy = "try fewer settings"
    if not config.sparse_weights:
        needed += sum(made[samples[size]].trainer.model.rule.table.dense_bytes for size in sizes)
        remedy = "lower -b, try fewer settings, or use --sparse_weights"
    require_memory(needed, f"a sweep of {len(settings)} models", remedy)
    return [made.get(at) or _build_candidate(given, setting) for at, setting in enumerate(settings)]


def _fixed_bytes(config: Config) -> int:
    """Return the most that a candidate holds beside its table."""
    histograms = 4 if config.writes_metrics or not config.quiet else 1  # that of the labels
    if config.holds_out:  # the best pass's are kept too
        histograms *= 2
    return CANDIDATE_BYTES + histograms * HISTOGRAM_BYTES


def _part(setting: Setting, names: tuple[str, ...]) -> tuple[object, ...]:
    return tuple(setting.get(name) for name in names)


def _build_candidate(given: Options, setting: Setting) -> Candidate:
    words = [
        f"--{name}" + ("" if value is True else f" {shlex.quote(str(value))}")
        for name, value in setting.items()
    ]
    model, _ = start_model({**given, **setting}, _Silent())
    return Candidate(
        " ".join(words) or "(the defaults)", Trainer(model, _Silent()), model.expander.plan.identity
    )


def _share_work(candidates: list[Candidate]) -> dict[str, Model]:
    """Return each plan's owner, the model that expands examples for all that share it."""
    owners: dict[str, Model] = {}
    for each in sorted(candidates, key=lambda each: each.trainer.model.rule.table.dense):
        model = each.trainer.model
        owner = owners.setdefault(each.plan, model)
        model.expander = owner.expander
        # Closing a loaded batch may add slots, which would then happen on many threads at once.
        if model is not owner and not (len(model.rule.open_batch) or len(owner.rule.open_batch)):
            model.rule.table.share_index(owner.rule.table)
    return owners


def _train(candidate: Candidate, chunk: Chunk, shared: ByPlan, spares: ByPlan) -> None:
    """Train a candidate on its plan's examples, up to the first row that it cannot take."""
    plan, model = candidate.plan, candidate.trainer.model
    examples = shared[plan].examples
    if plan not in spares or spares[plan].examples is not examples:
        spares[plan] = model.task.prepare(examples, looks_up=False)
    spares[plan].share_places(shared[plan])
    try:
        own = chunk._replace(pieces={model: spares[plan]})
        candidate.reached, candidate.fault = candidate.trainer.learn(own, _STOP_AT_BAD_LINE), 0
    except BadLineError as error:
        candidate.reached, candidate.fault = error.row, error.fault
