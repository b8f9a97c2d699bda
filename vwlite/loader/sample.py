"""A uniform sample of rows, in their order, in bounded memory."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.loader.rows import append_rows, row_arrays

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
        """Draw from the labelled rows of each batch, up to an index."""
        sampler = Sampler(seed, MOST_ROWS, MOST_FEATURES)
        for batch, stop in batches:
            sampler.offer(batch, np.flatnonzero(row_arrays(batch)[1][:stop]))
        if not sampler.population:
            raise DataError(
                "there is no labelled example to learn from, and so none from which to choose "
                "a number's curve or the settings of --auto"
            )
        return sampler.sample()

    def least_rows(self, rows: int, features: int) -> Rows:
        """Return those of the least keys that fit the limits, and at least one."""
        order = np.argsort(self.keys)[:rows]
        return order[: max(np.searchsorted(np.cumsum(self.sizes[order]), features, "right"), 1)]

    def at_most(self, rows: int, features: int = MOST_FEATURES) -> "Sample":
        least = self.least_rows(rows, features)
        return self if len(least) == len(self) else self.take(np.sort(least))

    def take(
        self, rows: Rows, keeps_names: bool = True, weights: NDArray[np.float32] | None = None
    ) -> "Sample":
        """Return some rows. Any `weights` replace the importances, by this sample's row."""
        batch = append_rows(Batch(), self.batch, rows, keeps_names=keeps_names, weights=weights)
        return Sample(batch, self.keys[rows], self.population)


class Sampler:
    """Is offered rows, and keeps those of the least keys. Batch sizes make no difference."""

    def __init__(self, seed: int, most_rows: int, most_features: int) -> None:
        self.population = 0
        self._random, self._limits = np.random.default_rng(seed), (most_rows, most_features)
        self._kept, self._keys, self._features = Batch(), [np.empty(0)], 0
        self._threshold = 1.0

    def offer(self, batch: Batch, rows: Rows) -> None:
        drawn = self._random.random(len(rows))
        chosen = rows[drawn <= self._threshold]
        append_rows(self._kept, batch, chosen)
        self._keys.append(drawn[drawn <= self._threshold])
        self.population += len(rows)
        self._features += int(row_arrays(batch)[2][chosen].sum())
        if len(self._kept) > 1.5 * self._limits[0] or self._features > 1.5 * self._limits[1]:
            self._thin()

    def _thin(self) -> None:
        whole = self._whole()
        fitting = len(whole.least_rows(*self._limits))
        # The first row that does not fit stays, to keep out any of a greater key.
        sample = whole.take(np.sort(np.argsort(whole.keys)[: fitting + 1]))
        self._threshold = sample.keys.max() if fitting < len(whole) else self._threshold
        self._kept, self._keys, self._features = (
            sample.batch,
            [sample.keys],
            int(sample.sizes.sum()),
        )

    def _whole(self) -> Sample:
        return Sample(self._kept, np.concatenate(self._keys), self.population)

    def sample(self) -> Sample:
        return self._whole().at_most(*self._limits)
