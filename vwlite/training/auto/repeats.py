"""Rows that have the same features: copies, as oversampling makes, or rows that were counted."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vwlite.loader.sample import Sample
from vwlite.readers.fingerprint import row_sums

LEAST_COPIED = 0.25  # of the rows; real tables often have a tenth or a fifth
FEWEST_COPIED = 100  # different rows, since a few that recur are just a table of few kinds
MOST_DISAGREEING = 0.1  # times as many as would by chance
MOST_AGREEING = 0.25  # likewise
FEWEST_EXPECTED = 4  # repeats that would agree by chance, for it to tell that they do not
LEAST_SINGLE = 0.25  # of the rows of a sparse table of counts, the share that stand for one
LEAST_TIED = 0.1  # of the rows, that must have the least importance for it to be one example
EXAMPLES_IN_A_SHARE = 100  # that it stands for otherwise
LARGEST_COUNT = 2.0**53

Counts = NDArray[np.int64]


def first_alike(sample: Sample) -> NDArray[np.intp]:
    """Return, for each row, the first that has the same features."""
    _, firsts, kinds = np.unique(_fingerprints(sample), return_index=True, return_inverse=True)
    return firsts[kinds]


def _fingerprints(sample: Sample) -> NDArray[np.uint64]:
    return np.frombuffer(memoryview(row_sums(sample.batch)), np.uint64)


class Repeats:
    def __init__(self, sample: Sample) -> None:
        self._weights = sample.weights
        sums = _fingerprints(sample)
        _, kinds, self._sizes = np.unique(sums, return_inverse=True, return_counts=True)
        _, self._labels, rows = np.unique(sample.labels, return_inverse=True, return_counts=True)
        self._labels_by_kind = np.bincount(np.unique(kinds * len(rows) + self._labels) // len(rows))
        self._agreement = np.square(rows / len(sample)).sum()  # of two rows' labels, by chance
        self._repeats = len(sample) - len(self._sizes)

    def counts(self) -> Counts | None:
        """Return how many examples each row stands for, if the table seems to be one of counts, as
        GROUP BY makes it: its features come again, but hardly ever with the same label."""
        expected = self._repeats * self._agreement
        is_dense = 2 * self._sizes[self._sizes > 1].sum() >= len(self._weights)
        agreeing = (self._sizes - self._labels_by_kind).sum()
        if expected < (1 if is_dense else FEWEST_EXPECTED) or agreeing > MOST_AGREEING * expected:
            return None
        counts = self._in_units()
        single = np.mean(counts == 1)
        return counts if single < 1 and (is_dense or single >= LEAST_SINGLE) else None

    def _in_units(self) -> Counts:
        """Divide each label's importances by any factor that they share, as of --classweight."""
        weights = self._weights.astype(np.float64)
        if (weights % 1 == 0).all() and weights.max() < LARGEST_COUNT:
            divisors = np.zeros(self._labels.max() + 1, np.int64)
            np.gcd.at(divisors, self._labels, weights.astype(np.int64))
            units = divisors.astype(np.float64)
        else:
            units = np.full(self._labels.max() + 1, np.inf)
            np.minimum.at(units, self._labels, weights)
            ties = np.count_nonzero(weights == units[self._labels]) - len(units)
            if ties < LEAST_TIED * len(weights):  # they are shares, and the least is no one example
                units /= EXAMPLES_IN_A_SHARE
        return np.minimum(np.rint(weights / units[self._labels]), LARGEST_COUNT).astype(np.int64)

    def warnings(self) -> Iterator[str]:
        """Warn if many rows repeat another with its label. Rows that merely happen to be alike,
        as in a table of a few categories, often differ in their labels."""
        share, repeated = self._repeats / len(self._weights), np.count_nonzero(self._sizes > 1)
        most = MOST_DISAGREEING * (1 - self._agreement) * repeated
        are_copies = np.count_nonzero(self._labels_by_kind > 1) < most
        if are_copies and share >= LEAST_COPIED and repeated >= FEWEST_COPIED:
            yield (
                f"{share:.0%} of the rows repeat another, label and all, so held-out rows have "
                "copies among those learned; unless new rows will repeat these too, the figures "
                "are too good and the model overfits: keep each row once, and use --classweight "
                "to favour a class"
            )
