"""Rows that have the same features: copies, as oversampling makes, or rows that were counted."""

from collections.abc import Iterator

import numpy as np

from vwlite.loader.sample import Sample
from vwlite.readers.fingerprint import row_sums

LEAST_COPIED = 0.25  # of the rows; real tables often have a tenth or a fifth
FEWEST_COPIED = 100  # different rows, since a few that recur are just a table of few kinds
MOST_DISAGREEING = 0.1  # times as many as would by chance
FEWEST_EXPECTED = 4  # repeats that would agree by chance, for it to tell that none does
LARGEST_COUNT = 1 << 53


class Repeats:
    def __init__(self, sample: Sample) -> None:
        self._weights = sample.weights
        sums = np.frombuffer(memoryview(row_sums(sample.batch)), np.uint64)
        _, kinds, self._sizes = np.unique(sums, return_inverse=True, return_counts=True)
        _, labels, counts = np.unique(sample.labels, return_inverse=True, return_counts=True)
        self._labels_by_kind = np.bincount(np.unique(kinds * len(counts) + labels) // len(counts))
        self._label_count = len(counts)
        self._agreement = np.square(counts / len(sample)).sum()  # of two rows, by chance
        self._repeats = len(sample) - len(self._sizes)

    @property
    def are_counted(self) -> bool:
        """Return whether the importances seem to count rows, as GROUP BY gives them: whole
        numbers, for rows whose features come again, but never with the same label."""
        if self._repeats * self._agreement < FEWEST_EXPECTED:
            return False
        weights = np.unique(self._weights)
        vary = len(weights) > self._label_count  # more than --classweight would make them
        are_whole = (weights % 1 == 0).all() and weights[-1] < LARGEST_COUNT
        return bool(vary and are_whole and (self._labels_by_kind == self._sizes).all())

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
