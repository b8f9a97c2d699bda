"""The rows on which namespaces and their crosses are screened, and the loss's slopes on them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vwlite.callbacks import Callbacks
from vwlite.core.pipeline import map_ahead
from vwlite.features.encoder import Encoder
from vwlite.features.encoding import Encoding
from vwlite.formats.prediction_values import UnlinkedScores
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.loader.chunks import Chunk, thread_count
from vwlite.loader.rows import feature_arrays
from vwlite.loader.sample import Sample
from vwlite.model.model import Model
from vwlite.options.columns import DEFAULT_NAMESPACE, namespace_seed
from vwlite.options.config import Config
from vwlite.training.auto.fitting import Fitter
from vwlite.training.auto.folds import Fold
from vwlite.training.auto.repeats import first_alike
from vwlite.training.auto.screen import Operand, Screen
from vwlite.training.rows import train_rows
from vwlite.training.trainer import Trainer

MOST_ROWS, MOST_ROWS_OF_CLASSES = 30_000, 6_000
MOST_FEATURES = 6_000_000  # in those rows, once they are encoded
RIDGE, RIDGE_OF_CLASSES = 10.0, 2.5

Cross = tuple[str, ...]  # namespaces, by name
Floats = NDArray[np.floating[Any]]


class Screening:
    def __init__(self, fitter: Fitter, config: Config) -> None:
        """Take some of the rows that the first fold learns, as `config` encodes them."""
        most = MOST_ROWS if config.outputs == 1 else MOST_ROWS_OF_CLASSES
        sample = _in_random_order(fitter.sample, fitter.folds[0], most, config.random_seed)
        batch = sample.batch
        if config.encodes:
            encoder = Encoder(Encoding.of(config))
            batch = encoder.encode(batch, 0, len(batch), MOST_FEATURES)
        self._config, self._callbacks = config, fitter.callbacks
        self._sample = sample if len(batch) == len(sample) else sample.take(np.arange(len(batch)))
        self._features = feature_arrays(batch)
        self._order = np.argsort(self._features[1], kind="stable")
        self._seeds = self._features[1][self._order]
        self._operands: dict[str, Operand] = {}
        are_counts = fitter.folds[0].learned_examples is not None
        self._firsts = first_alike(self._sample) if are_counts else None
        self._measure_from(self._constant_scores())

    def operand(self, name: str) -> Operand:
        if name not in self._operands:
            rows, _, hashes, values = self._features
            own = "" if name == DEFAULT_NAMESPACE else name
            seed = np.uint32(namespace_seed(self._config, own))
            first, stop = self._seeds.searchsorted(seed), self._seeds.searchsorted(seed, "right")
            found = self._order[first:stop]
            starts = rows[found].searchsorted(np.arange(len(self._sample) + 1))
            self._operands[name] = Operand(starts, hashes[found], values[found])
        return self._operands[name]

    def gains(self, crosses: Sequence[Cross]) -> list[float]:
        operands = [list(map(self.operand, cross)) for cross in crosses]
        gains = []
        for gain in map_ahead(self._gain, operands, thread_count(self._config)):
            self._callbacks.check_for_stop()
            gains.append(gain)
        return gains

    def _gain(self, operands: list[Operand]) -> float:
        """Copies of a row are not independent if survey weights or a person's visits were summed.
        So a cross is charged what it loses when each kind of row is scored from the others."""
        by_kind = self._by_kind.gain(operands) if self._by_kind and operands[1:] else 0
        return self._screen.gain(operands) + min(by_kind, 0)

    def gain_by_chance(self, candidates: int) -> float:
        """Return about the most that any of so many useless crosses gains. Over the dispersion, a
        gain is a log of a ratio of likelihoods, which seldom passes the log of their number."""
        return math.log(candidates + 1) * self._dispersion

    def accept(self, cross: Cross) -> None:
        for screen in filter(None, [self._screen, self._by_kind]):
            screen.gain(list(map(self.operand, cross)), accepts=True)

    def start_from(self, config: Config) -> None:
        """From now on, measure gains over a fresh model, as it learns these rows once."""
        trainer = Trainer(Model.blank(config), Callbacks())
        trainer.observers.append(kept := UnlinkedScores(config))
        train_rows(trainer.learn, Chunk.of(self._sample.batch), BadLinePolicy(skips=True))
        scores = kept.as_array(kept.values).reshape(len(self._sample), -1)
        self._measure_from(np.nan_to_num(scores))

    def _targets(self) -> Floats:
        config, labels = self._config, self._sample.labels[:, None]
        if config.task.labels.has_classes:
            positions = (labels - config.first_label) % config.outputs
            return np.asarray(positions == np.arange(config.outputs), np.float32)
        return np.asarray(labels > 0, np.float32) if config.classifies else labels

    def _constant_scores(self) -> Floats:
        config, targets = self._config, self._targets()
        mean = targets.mean(axis=0, keepdims=True, dtype=np.float64)
        if config.classifies or config.loss.links:
            share = np.maximum(mean, 1e-6)
            has_odds = config.classifies and not config.task.predictions.is_softmax
            mean = np.log(share / np.maximum(1 - share, 1e-6) if has_odds else share)
        return np.repeat(mean, len(targets), axis=0)

    def _measure_from(self, scores: Floats) -> None:
        config, targets = self._config, self._targets()
        if config.classifies:
            if config.task.predictions.is_softmax:
                odds = np.exp(scores - scores.max(axis=1, keepdims=True))
                means = odds / odds.sum(axis=1, keepdims=True)
            else:
                means = 1 / (1 + np.exp(-scores))
            slopes, curvatures, ridge = means - targets, means * (1 - means), RIDGE_OF_CLASSES
        else:
            means = np.exp(scores) if config.loss.links else scores
            slopes = (means - targets) / (targets.std(dtype=np.float64) or 1)
            curvatures, ridge = np.ones_like(slopes), RIDGE
        weights = (self._sample.weights / self._sample.weights.mean())[:, None]
        self._dispersion = float(np.sum(slopes**2) / (np.sum(curvatures) or 1))
        weighted = (np.stack([slopes, curvatures]) * weights).astype(np.float32)
        self._screen, self._by_kind = Screen(weighted[0], weighted[1], ridge), None
        if self._firsts is not None:
            sums = np.zeros_like(weighted)
            for total, each in zip(sums, weighted, strict=True):
                np.add.at(total, self._firsts, each)
            self._by_kind = Screen(sums[0], sums[1], ridge)


def _in_random_order(sample: Sample, fold: Fold, most: int, seed: int) -> Sample:
    """Return up to about `most` of a fold's learned examples. A row that counts many is repeated,
    since a screen scores each row from the earlier ones, of which none would be like it."""
    random = np.random.default_rng(seed)
    if fold.learned_examples is None or fold.learned_weights is None:
        return sample.take(random.permutation(fold.learned)[:most])
    examples, most = fold.learned_examples, min(most, MOST_FEATURES // (sample.sizes.max() or 1))
    drawn = random.binomial(examples, min(most / examples.sum(dtype=np.float64), 1))
    rows = random.permutation(np.repeat(np.arange(len(sample)), drawn))
    weights = fold.learned_weights / np.maximum(examples, 1)
    weights *= sample.weights.mean() / weights[rows].mean()  # for which the rates were chosen
    return sample.take(rows, weights=weights.astype(np.float32))
