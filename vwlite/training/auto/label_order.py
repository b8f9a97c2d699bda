"""Whether labels such as 0 to 9 are a quantity, or only the names of classes.

The mean row of each label tells. For ratings or counts, those means lie roughly along a line, in
the labels' order. For classes, a line explains no more of their differences than chance would.
"""

import numpy as np
from numpy.typing import NDArray

from vwlite.loader.rows import feature_arrays
from vwlite.loader.sample import Sample

MOST_ROWS = 10_000
MOST_MEANS = 2_000_000  # labels times features; the rarest features are left out
ENOUGH_ROWS = 100  # for a label to count in full, so that two common ones do not decide alone
RARE = 50  # a feature that is in so many rows counts half
SHUFFLES, DEVIATIONS = 16, 3  # by which classes are told from labels that nothing predicts

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def are_unordered(sample: Sample, seed: int) -> bool:
    """Return whether a sample's labels are clearly classes."""
    sample = sample.at_most(MOST_ROWS)
    labels, positions, counts = np.unique(sample.labels, return_inverse=True, return_counts=True)
    if len(labels) < 3:
        return False
    rows, features, values, width = _scaled_features(sample, MOST_MEANS // len(labels))
    weights = sample.weights / np.bincount(positions, sample.weights)[positions]
    shares = np.minimum(counts, ENOUGH_ROWS) / np.minimum(counts, ENOUGH_ROWS).sum()
    line = labels - shares @ labels
    line /= np.sqrt(shares @ line**2)
    by_chance = 1 / max(1 / (shares @ shares) - 1, 2)
    needed = 0.1 + 1.3 * by_chance  # for a quantity: 75% with three labels, and 24% with ten

    def shortfall(order: Integers) -> float:
        """Give each row another's label, and return how much less a line explains than it needs."""
        cells = positions[order][rows] * width + features
        sums = np.bincount(cells, values * weights[order][rows], len(labels) * width)
        means = sums.reshape(len(labels), width)
        means = means - shares @ means
        explained = np.square((shares * line) @ means).sum()
        return float(needed * shares @ np.square(means).sum(axis=1) - explained)

    random = np.random.default_rng(seed)
    noise = [shortfall(random.permutation(len(sample))) for _ in range(SHUFFLES)]
    return bool(shortfall(np.arange(len(sample))) > np.mean(noise) + DEVIATIONS * np.std(noise))


def _scaled_features(sample: Sample, most: int) -> tuple[Integers, Integers, Floats, int]:
    """Return the rows, numbers and standardised values of the commonest features that vary, and
    how many such features there are."""
    rows, _, hashes, raw = feature_arrays(sample.batch)
    _, features, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    values = raw.astype(np.float64)
    mean, square = (np.bincount(features, values**power) / len(sample) for power in (1, 2))
    variance = square - mean**2
    varying = np.flatnonzero(variance > 1e-12 * square)
    kept = varying[np.argsort(-counts[varying], kind="stable")[:most]]
    numbers = np.full(len(counts), -1)
    numbers[kept] = np.arange(len(kept))
    at = np.flatnonzero(numbers[features] >= 0)
    spread = np.sqrt((variance * (1 + RARE / counts))[features[at]])
    return rows[at].astype(np.int64), numbers[features[at]], values[at] / spread, len(kept)
