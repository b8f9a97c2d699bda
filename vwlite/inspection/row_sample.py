"""The rows by which a model's columns are explained."""

import numpy as np

from vwlite.core.batch import Batch
from vwlite.features.actions import Actions
from vwlite.features.expander import Expander
from vwlite.loader.rows import sound_rows
from vwlite.loader.sample import Sample, Sampler
from vwlite.model.model import Model
from vwlite.readers.arrays import label_rows

MOST_ROWS, MOST_FEATURES = 20_000, 1_000_000
MOST_ACTIONS = 100_000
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
        return sample.at_most(_affordable_rows(model, sample.at_most(PROBED_ROWS).batch))

    def events(self, model: Model, actions: Actions) -> list[Batch]:
        """Do likewise for events, and return the actions of each, which have its importance."""
        sample, found = self._sampler.sample(), []
        rows = most = 0
        for at in np.argsort(sample.keys):
            for batch in filter(len, actions.rows_of(sample.batch, at, at + 1)):
                weights = np.full(len(batch), sample.weights[at])
                label_rows(batch, np.zeros_like(weights), weights)
                found.append(batch)
                rows, most = rows + len(batch), most or _affordable_rows(model, batch)
                if rows >= min(most, MOST_ACTIONS):
                    return found
        return found


def _affordable_rows(model: Model, some: Batch) -> int:
    examples = Expander(model.expander.plan).expand(some, 0)  # an event's actions are plain rows
    work = (1 + examples.features / max(examples.stop, 1)) * (model.config.classes + 10)
    return max(int(MOST_WORK / work), PROBED_ROWS)
