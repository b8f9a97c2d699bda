"""The session behind an estimator, whose rows and labels come from arrays in memory."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vwlite.callbacks import Callbacks
from vwlite.core.backlog import Backlog
from vwlite.core.batch import BAD, Batch
from vwlite.formats.model_files import model_from_bytes, model_from_snapshot, snapshot_to_bytes
from vwlite.formats.prediction_values import PredictionValues
from vwlite.inspection.named_weights import NamedWeights
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.loader.chunks import Chunk, Chunks, load_in_order, thread_count
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.loader.shuffle import new_shuffler, shuffled_blocks
from vwlite.metrics.diagnostics import (
    Check,
    on_clipping,
    on_crowding,
    on_holdout,
    on_loss,
    on_order,
)
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.options.idle import idle_options
from vwlite.readers.arrays import label_rows
from vwlite.readers.blocks import Block
from vwlite.readers.matrices import matrix_loaders
from vwlite.readers.tables.binding import batch_loaders
from vwlite.readers.tables.schema_warnings import table_warnings
from vwlite.readers.tables.table import Table
from vwlite.sklearn.messages import ParameterCallbacks, warn_with_parameters
from vwlite.training.passes import run_passes
from vwlite.training.rows import train_rows
from vwlite.training.session import Session
from vwlite.training.start import build_trainer

Floats = NDArray[np.float32]

QUIET = {"quiet": True}  # which keeps only those metrics that the warnings need
BAD_ROWS = BadLinePolicy(False, lambda bad: f"row {bad.line - 1}: {bad.problem}")
FIRST_CHECK = 100  # rows; a model that is still learning is not checked on fewer
CHECK_GROWTH = 1.25  # it is checked again whenever its rows have grown by this factor


def loaders_of(config: Config, data: Any) -> Iterator[Callable[[], Batch]]:
    if isinstance(data, Table):
        return batch_loaders(config, data, reads_label=False)
    return matrix_loaders(config, data)


def labelled(chunks: Chunks, labels: Floats, weights: Floats) -> Iterator[Chunk]:
    start = 0
    for chunk in chunks:
        stop = start + chunk.stop
        label_rows(chunk.batch, labels[start:stop], weights[start:stop])
        yield chunk
        start = stop


def checked_batches(
    config: Config, preprocessor: LabelPreprocessor, data: Any, labels: Floats, weights: Floats
) -> Iterator[Batch]:
    """Yield all the rows, preprocessed, and raise at the first bad one."""
    blocks = (Block(load, 0, is_unread=True) for load in loaders_of(config, data))
    for batch, *_ in labelled(load_in_order(blocks, (), thread_count(config)), labels, weights):
        preprocessor.process(batch)
        if (bad := batch.find(BAD, 0, len(batch))) < len(batch):
            BAD_ROWS.handle(batch, bad)
        yield batch


class ArraySession(Session):
    """Its methods take their `data` as a Table or as a matrix."""

    def __init__(self, model: Model, trained_by: Session | None = None) -> None:
        super().__init__(build_trainer(model, ParameterCallbacks()), BAD_ROWS, None, trained_by)
        self.trainer.defer_metrics(Backlog())  # by the threads that load
        self._checks: list[Check] = [on_order, on_holdout, on_loss, on_crowding]  # yet to warn
        self._next_check: float = FIRST_CHECK
        self.is_learning_on = False  # so a copy of its weights would soon be out of date
        self._lock = threading.Lock()

    def with_options(self, options: dict[str, Any]) -> "ArraySession":
        """Return a session with a copy of the model. It keeps only the options that are stored."""
        return ArraySession(model_from_snapshot(self.trainer.snapshot(), options | QUIET))

    def _chunks(self, data: Any) -> Chunks:
        return self.load(loaders_of(self.config, data))

    def warn_about_options(self) -> None:
        for warning in idle_options(self.config):
            warn_with_parameters(warning)

    def warn_about_columns(self, data: Any, learns: bool) -> None:
        if isinstance(data, Table):
            for warning in table_warnings(self.config, data, learns, reads_label=False):
                warn_with_parameters(warning)

    def learn(self, data: Any, labels: Floats, weights: Floats) -> None:
        for chunk in labelled(self._chunks(data), labels, weights):
            self.process(chunk, learn=True)

    def fit(self, data: Any, labels: Floats, weights: Floats) -> None:
        """Run all the passes, and end with the best if some rows are held out."""

        def run_pass() -> None:
            self._learning.position = 0  # so that each pass holds out the same rows
            (self._learn_shuffled if self.config.shuffle else self.learn)(data, labels, weights)

        run_passes(self.trainer, run_pass, Callbacks())
        self.trainer.return_to_best()

    def _learn_shuffled(self, data: Any, labels: Floats, weights: Floats) -> None:
        trainer, threads = self.trainer, thread_count(self.config)
        with ExitStack() as cleanup:
            shuffler = new_shuffler(self.config, trainer.passes_done, cleanup)
            for batch in checked_batches(self.config, self._learning, data, labels, weights):
                shuffler.add(batch, 0, len(batch), False)
            chunks = load_in_order(shuffled_blocks(shuffler), trainer.models, threads)
            for chunk in cleanup.enter_context(closing(chunks)):
                train_rows(trainer.learn, chunk, BAD_ROWS)

    def weights_table(self, data: Table, frame: Any, sign: int) -> Any:
        from vwlite.formats.tables.arrow import frame_like  # matrices need no pyarrow

        config = self.config.replace(weights_table="")
        weights = NamedWeights(config)
        for load in loaders_of(config, data):
            weights.add(batch := load(), 0, len(batch))
        return frame_like(frame, weights.headings, weights.rows(self.predictor, sign))

    def score(self, data: Any, kind: type[PredictionValues]) -> Floats:
        """Return a column for each output, with a warning if clipping has decided many rows."""
        self.warn_about_columns(data, learns=False)
        is_lazy = any(getattr(self.config, name) for name in self.config.rule.lazy_options)
        model = self.trainer.model if self.is_learning_on and not is_lazy else self.predictor
        session, kept = ArraySession(model, trained_by=self), kind(self.config)
        session.trainer.observers.append(kept)
        with nullcontext() if model.task.is_fixed else self._lock:
            for chunk in session._chunks(data):
                session.process(chunk, learn=False)
        for warning in on_clipping(session.trainer.model, session.trainer.stats):
            warn_with_parameters(warning)
        return kept.as_array(kept.values).reshape(-1, self.config.outputs)

    def is_check_due(self) -> bool:
        return bool(self.trainer.stats.metrics.counts.sums["examples"] >= self._next_check)

    def check_model(self, data: Any) -> None:
        """Issue each warning about training at most once."""
        model, stats = self.trainer.model, self.trainer.stats
        self._next_check = stats.metrics.counts.sums["examples"] * CHECK_GROWTH
        for check in tuple(self._checks):
            if check is not on_crowding or not self._has_a_slot_for_each(data):
                for warning in check(model, stats):
                    self._checks.remove(check)
                    warn_with_parameters(warning)

    def _has_a_slot_for_each(self, data: Any) -> bool:
        """Return whether the only features are a matrix's columns, and they all fit the table."""
        config = self.config
        makes_more = config.quadratic or config.cubic or config.interactions or config.ngram
        room = 1 << config.bit_precision - config.output_bits
        return not isinstance(data, Table) and data.shape[1] <= room and not makes_more

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (snapshot_to_bytes(self.trainer.snapshot()), self.config.threads)


def unpickle(content: bytes, threads: int | None) -> ArraySession:
    """Return a pickled session. Stored pickles name this function, so it must stay here."""
    return ArraySession(model_from_bytes(content, {"threads": threads, **QUIET}))
