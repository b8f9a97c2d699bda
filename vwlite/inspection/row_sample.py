"""The rows by which a model's columns are explained."""

import numpy as np

from vwlite.core.batch import Batch
from vwlite.features.expander import Expander
from vwlite.loader.rows import sound_rows
from vwlite.loader.sample import Sample, Sampler
from vwlite.model.model import Model

MOST_ROWS, MOST_FEATURES = 20_000, 1_000_000
MOST_WORK = 30_000_000  # features after crossing, times the model's outputs
PROBED_ROWS = 100


class RowSample:
    def __init__(self, seed: int) -> None:
        self._sampler = Sampler(seed, MOST_ROWS, MOST_FEATURES)

    def add(self, batch: Batch, start: int, stop: int) -> None:
        self._sampler.offer(batch, start + np.flatnonzero(sound_rows(batch)[start:stop]))

    def sample(self, model: Model) -> Sample:
        """Return as many of the rows as the model can go through quickly."""
        sample = self._sampler.sample()
        expander = Expander(model.expander.plan)  # the rows of an event's actions are plain ones
        examples = expander.expand(sample.at_most(PROBED_ROWS).batch, 0)
        work = (1 + examples.features / max(examples.stop, 1)) * (model.config.classes + 10)
        return sample.at_most(max(int(MOST_WORK / work), PROBED_ROWS))
