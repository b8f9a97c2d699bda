"""The session behind an estimator, whose rows and labels come from arrays in memory."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vwlite.core.batch import Batch
from vwlite.formats.model_files import model_from_bytes, snapshot_to_bytes
from vwlite.formats.prediction_values import PredictionValues, UnlinkedScores
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.metrics.diagnostics import Check, on_clipping, on_crowding, on_loss, on_order
from vwlite.model.model import Model
from vwlite.readers.arrays import label_rows
from vwlite.sklearn.parameters import ParameterCallbacks, warn_with_parameters
from vwlite.training.session import Session
from vwlite.training.start import build_trainer

Loaders = Iterable[Callable[[], Batch]]
Floats = NDArray[np.float32]

QUIET = {"quiet": True}  # which keeps only those metrics that the warnings need
FIRST_CHECK = 100  # rows; a model that is still learning is not checked on fewer
CHECK_GROWTH = 1.25  # it is checked again whenever its rows have grown by this factor


class Scored(NamedTuple):
    outputs: Floats  # what -p shows
    scores: Floats  # before the link, with a column for each of the model's outputs


class ArraySession(Session):
    def __init__(self, model: Model) -> None:
        bad_lines = BadLinePolicy(False, lambda bad: f"row {bad.line - 1}: {bad.problem}")
        super().__init__(build_trainer(model, ParameterCallbacks()), bad_lines)
        self._checks: list[Check] = [on_order, on_loss, on_crowding]  # those yet to give a warning
        self._next_check: float = FIRST_CHECK

    def learn(self, loaders: Loaders, labels: Floats, weights: Floats) -> None:
        start = 0
        for chunk in self.load(loaders):
            stop = start + chunk.stop
            label_rows(chunk.batch, labels[start:stop], weights[start:stop])
            self.process(chunk, learn=True)
            start = stop

    def score(self, loaders: Loaders) -> Scored:
        """Return the predictions, with a warning if clipping has decided many."""
        session = ArraySession(self.predictor)
        outputs, scores = PredictionValues(self.config), UnlinkedScores(self.config)
        session.trainer.observers += [outputs, scores]
        for chunk in session.load(loaders):
            session.process(chunk, learn=False)
        for warning in on_clipping(session.trainer.model, session.trainer.stats):
            warn_with_parameters(warning)
        by_output = scores.as_array(scores.values).reshape(-1, self.config.outputs)
        return Scored(outputs.as_array(outputs.values), by_output)

    def is_check_due(self) -> bool:
        return bool(self.trainer.stats.metrics.counts.sums["examples"] >= self._next_check)

    def check_model(self, width: int | None) -> None:
        """Issue each warning about training at most once. `width` is None for a table."""
        model, stats = self.trainer.model, self.trainer.stats
        self._next_check = stats.metrics.counts.sums["examples"] * CHECK_GROWTH
        for check in tuple(self._checks):
            if check is not on_crowding or not self._has_a_slot_for_each(width):
                for warning in check(model, stats):
                    self._checks.remove(check)
                    warn_with_parameters(warning)

    def _has_a_slot_for_each(self, width: int | None) -> bool:
        """Return whether the only features are a matrix's columns, and they all fit the table."""
        config = self.config
        makes_more = config.quadratic or config.cubic or config.interactions or config.ngram
        room = 1 << config.bit_precision - config.output_bits
        return width is not None and width <= room and not makes_more

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (snapshot_to_bytes(self.trainer.snapshot()), self.config.threads)


def unpickle(content: bytes, threads: int | None) -> ArraySession:
    """Return a pickled session. Stored pickles name this function, so it must stay here."""
    return ArraySession(model_from_bytes(content, {"threads": threads, **QUIET}))
