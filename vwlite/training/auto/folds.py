"""The ways in which a sample is parted into rows to learn and rows to judge by."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vwlite.loader.sample import Rows

PERIOD = 10  # one row in so many is held out

Weights = NDArray[np.float32]


class Fold(NamedTuple):
    learned: Rows
    held_out: Rows
    # By the sample's row, if rows are parted between the two sides.
    learned_weights: Weights | None = None
    held_out_weights: Weights | None = None
    learned_examples: NDArray[np.int64] | None = None  # that each row stands for
    holdout_after: int = 0  # as that option, if the latest rows are held out


def folds_of_rows(rows: int, count: int) -> list[Fold]:
    """Hold out one of every ten rows, each fold a different one. It is drawn at random, since rows
    often come in a cycle, and a fixed step would then hold out whole shops or classes."""
    period = min(PERIOD, rows)
    blocks = np.tile(np.arange(period), (-(-rows // period), 1))
    folds = np.random.default_rng(0).permuted(blocks, axis=1).ravel()[:rows]
    held = (folds == fold for fold in range(min(count, rows)))
    return [Fold(np.flatnonzero(~each), np.flatnonzero(each)) for each in held]


def folds_of_counts(weights: Weights, examples: NDArray[np.int64], count: int) -> list[Fold]:
    """Hold out a random tenth of the examples that each row stands for. A whole row would leave
    its features to be learned with the other labels alone."""
    parts = np.random.default_rng(0).multinomial(examples, [1 / PERIOD] * PERIOD)
    folds = []
    for part in parts.T[:count]:
        held = (weights * (part / examples)).astype(np.float32)
        kept = weights - held
        folds.append(Fold(np.flatnonzero(kept), np.flatnonzero(held), kept, held, examples - part))
    return folds
