"""Noticing rows that were copied, as by oversampling or a join."""

from collections.abc import Iterator

import numpy as np

from vwlite.loader.sample import Sample
from vwlite.readers.fingerprint import row_sums

LEAST_SHARE = 0.25  # of the rows; real tables often have a tenth or a fifth
FEWEST_REPEATED = 100  # different rows, since a few that recur are just a table of few kinds
MOST_DISAGREEING = 0.1  # times as many as would by chance


def warnings_about_copies(sample: Sample) -> Iterator[str]:
    """Warn if many rows repeat another with its label. Rows that merely happen to be alike, as in
    a table of a few categories, often differ in their labels."""
    sums = np.frombuffer(memoryview(row_sums(sample.batch)), np.uint64)
    _, first, kinds, counts = np.unique(
        sums, return_index=True, return_inverse=True, return_counts=True
    )
    share, repeated = 1 - len(first) / len(sample), np.count_nonzero(counts > 1)
    if share < LEAST_SHARE or repeated < FEWEST_REPEATED:
        return
    disagreeing = len(np.unique(kinds[sample.labels != sample.labels[first][kinds]]))
    by_chance = 1 - np.square(np.unique(sample.labels, return_counts=True)[1] / len(sample)).sum()
    if disagreeing < MOST_DISAGREEING * by_chance * repeated:
        yield (
            f"{share:.0%} of the rows repeat another, label and all, so held-out rows have copies "
            "among those learned; unless new rows will repeat these too, the figures are too good "
            "and the model overfits: keep each row once, with its count as its importance"
        )
