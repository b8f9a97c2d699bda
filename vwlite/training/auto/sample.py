"""A uniform sample of the labelled rows, in their order, in bounded memory."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.training.auto.rows import append_rows, row_arrays

MOST_ROWS = 100_000
MOST_FEATURES = 4_000_000

Rows = NDArray[np.int64]


class Sample:
    """Each row has a random key, and any smaller sample is the rows of the least keys."""

    def __init__(self, batch: Batch, keys: NDArray[np.float64], population: int) -> None:
        self.batch, self.keys = batch, keys
        self.population = population  # the rows that it was drawn from
        self.labels, self.weights, self.sizes = row_arrays(batch)

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def draw(cls, batches: Iterable[tuple[Batch, int]], seed: int) -> "Sample":
        """Draw from the rows of each batch up to an index. Batch sizes make no difference."""
        random = np.random.default_rng(seed)
        kept, keys, threshold, population, rows, features = Batch(), [np.empty(0)], 1.0, 0, 0, 0
        for batch, stop in batches:
            _, weights, sizes = row_arrays(batch)
            labelled = np.flatnonzero(weights[:stop])
            drawn = random.random(len(labelled))
            chosen = labelled[drawn <= threshold]
            append_rows(kept, batch, chosen)
            keys.append(drawn[drawn <= threshold])
            population += len(labelled)
            rows, features = rows + len(chosen), features + int(sizes[chosen].sum())
            if rows > 1.5 * MOST_ROWS or features > 1.5 * MOST_FEATURES:
                whole = cls(kept, np.concatenate(keys), population)
                # The first row that does not fit stays, to keep out any of a greater key.
                fitting = len(whole.least_rows(MOST_ROWS, MOST_FEATURES))
                sample = whole.take(np.sort(np.argsort(whole.keys)[: fitting + 1]))
                threshold = sample.keys.max() if fitting < len(whole) else threshold
                kept, keys = sample.batch, [sample.keys]
                rows, features = len(sample), int(sample.sizes.sum())
        if not population:
            raise DataError("there is no labelled example to learn from")
        return cls(kept, np.concatenate(keys), population).at_most(MOST_ROWS, MOST_FEATURES)

    def least_rows(self, rows: int, features: int) -> Rows:
        """Return those of the least keys that fit the limits, and at least one."""
        order = np.argsort(self.keys)[:rows]
        return order[: max(np.searchsorted(np.cumsum(self.sizes[order]), features, "right"), 1)]

    def at_most(self, rows: int, features: int = MOST_FEATURES) -> "Sample":
        least = self.least_rows(rows, features)
        return self if len(least) == len(self) else self.take(np.sort(least))

    def take(self, rows: Rows, keeps_names: bool = True) -> "Sample":
        batch = append_rows(Batch(), self.batch, rows, keeps_names=keeps_names)
        return Sample(batch, self.keys[rows], self.population)
