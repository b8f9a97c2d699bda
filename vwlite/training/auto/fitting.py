"""Trying some settings on a sample: shuffled passes, until the held-out loss stops falling."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.pipeline import map_ahead
from vwlite.loader.bad_lines import BadLineError, BadLinePolicy
from vwlite.loader.chunks import Chunk, thread_count
from vwlite.loader.rows import append_rows
from vwlite.loader.sample import Rows, Sample
from vwlite.metrics.history import LearningCurve
from vwlite.metrics.run_stats import RunStats
from vwlite.metrics.summary import average_loss
from vwlite.model.model import Model
from vwlite.options.config import OPTIONS, WITHOUT_NAMES, Config, Options
from vwlite.options.resolve import resolve_config
from vwlite.training.auto.expanding import ExpandedSamples
from vwlite.training.auto.folds import Fold, Weights
from vwlite.training.passes import run_passes
from vwlite.training.rows import train_rows
from vwlite.training.trainer import Trainer
from vwlite.training.validation import Validation

MOST_PASSES, PATIENCE = 20, 2
MOST_PASSES_OF_A_PART = 8  # of the rows, since all of them would need few
SAMPLE_BITS = 22  # for each output; a sample needs no more, however many rows there are
BATCH_FEATURES = 1 << 16
_FOR_A_FIT = {
    **{"passes": MOST_PASSES, "early_terminate": PATIENCE, "holdout_off": False},
    **{"validation": None, "save_per_pass": False, "sweep": (), "tune": False},
    **{"predictions": None, **WITHOUT_NAMES},
    "weigh_holdout": True,  # as the whole sample is weighted
}


class Fit(NamedTuple):
    options: Options  # those that were chosen, and not given
    loss: float
    passes: int  # that gave it
    stats: RunStats  # of the held-out rows


def joined(given: Options, chosen: Options) -> dict[str, Any]:
    """Return the options given with those chosen. The user's win, but crosses add up."""
    crosses = [*OPTIONS["cross"].parse(given.get("cross", ())), *chosen.get("cross", ())]
    return {**chosen, **given} | ({"cross": crosses} if crosses else {})


def batches(
    sample: Sample, rows: Rows, weights: Weights | None, held_out: bool = False
) -> Iterator[Batch]:
    """Yield some rows of a sample, in the order given."""
    step = max(BATCH_FEATURES * len(sample) // max(int(sample.sizes.sum()), len(sample)), 1)
    for at in range(0, len(rows), step):
        yield append_rows(Batch(), sample.batch, rows[at : at + step], held_out, weights=weights)


class CrossValidation(Trainer):
    """A model and a learning curve for each fold, with one set of the other statistics."""

    def __init__(self, config: Config, folds: int) -> None:
        self.fold_models = [Model.blank(config) for _ in range(folds)]
        self._curves = [LearningCurve() for _ in range(folds)]
        super().__init__(self.fold_models[-1], Callbacks())

    def move_to(self, fold: int) -> None:
        self.model, self.stats.metrics.curve = self.fold_models[fold], self._curves[fold]

    def finish_pass(self, validation: Validation | None = None) -> None:
        for model in self.fold_models[:-1]:
            model.rule.finish_pass()
        super().finish_pass()

    def keep_if_best(self) -> None:
        """Keep no model, since only the statistics are of use."""


class Fitter:
    """Fits settings on one sample, under the options that the user gave."""

    def __init__(
        self, given: Options, sample: Sample, folds: list[Fold], callbacks: Callbacks
    ) -> None:
        self.given, self.sample, self.folds, self.callbacks = given, sample, folds, callbacks
        self._expanded = ExpandedSamples(sample)

    def config(self, options: Options) -> Config:
        config = resolve_config(joined(self.given, options))
        bits = min(config.bit_precision, SAMPLE_BITS + config.output_bits)
        after = self.folds[0].holdout_after
        return config.replace(**_FOR_A_FIT, bit_precision=bits, holdout_after=after)

    def best(self, title: str, *settings: Options) -> Fit:
        """Fit some settings side by side, and return the best, or the first of equals."""
        is_a_part = len(self.sample) < self.sample.population // 2
        most_passes = MOST_PASSES_OF_A_PART if is_a_part else MOST_PASSES
        rows = len(settings) * most_passes * len(self.folds) * len(self.sample)
        self.callbacks.on_search_step(title, rows)
        configs = [self.config(each).replace(passes=most_passes) for each in settings]
        jobs = zip(settings, map(self._expanded.for_config, configs), strict=True)
        threads = min(thread_count(configs[0]), len(settings))
        fits = map_ahead(lambda job: self._fit(job[0], *job[1]), list(jobs), threads)
        return min(fits, key=lambda fit: fit.loss)

    def _fit(self, options: Options, config: Config, sample: Sample) -> Fit:
        trainer = CrossValidation(config, len(self.folds))
        random = np.random.default_rng(config.random_seed)

        def run_pass() -> None:
            for number, fold in enumerate(self.folds):
                trainer.move_to(number)
                learned = random.permutation(fold.learned)
                self._learn(trainer, batches(sample, learned, fold.learned_weights))
                self._learn(trainer, batches(sample, fold.held_out, fold.held_out_weights, True))

        try:
            run_passes(trainer, run_pass, Callbacks())
        except BadLineError:  # it has diverged, or has too many features
            return Fit(options, math.inf, 1, trainer.stats)
        loss = average_loss(trainer.stats)
        passes = (trainer.stats.passes.best_pass or 0) + 1
        return Fit(options, math.inf if loss is None else loss, passes, trainer.stats)

    def _learn(self, trainer: Trainer, rows: Iterator[Batch]) -> None:
        for batch in rows:
            self.callbacks.check_for_stop()
            chunk = Chunk.of(batch, trainer.models)
            train_rows(trainer.learn, chunk, BadLinePolicy(skips=False))
            self.callbacks.on_batch(batch)


def climb(fitter: Fitter, title: str, options: Options, name: str, start: float) -> Fit:
    """Triple an option's value, or else divide it by 3, while that helps. Two go at a time."""

    def best(*powers: int) -> tuple[Fit, int]:
        values = {float(f"{start * 3.0**power:.2g}"): power for power in powers}
        fit = fitter.best(title, *({**options, name: value} for value in values))
        return fit, values[fit.options[name]]

    found, power = best(0, 1)
    step = 1 if power else -1
    while abs(power) < 6:
        fit, reached = best(power + step, power + 2 * step)
        if fit.loss >= found.loss and math.isfinite(found.loss):
            break
        found, is_at_edge, power = fit, reached == power + 2 * step, reached
        if not is_at_edge and math.isfinite(found.loss):
            break
    return found
