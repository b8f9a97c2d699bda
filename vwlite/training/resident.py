"""A model that stays in memory, to learn from and score data that is in memory too."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.faults import describe_fault
from vwlite.core.files import ScratchOutput
from vwlite.core.predictions import Predictions
from vwlite.core.settle import settle
from vwlite.formats.model_files import read_snapshot, save_snapshot
from vwlite.formats.native import write_native
from vwlite.learners.model import Model
from vwlite.learners.snapshot import Snapshot
from vwlite.readers.arrays import label_rows
from vwlite.training.feed import thread_count
from vwlite.training.listener import Listener
from vwlite.training.pipeline import Pipeline
from vwlite.training.session import Session
from vwlite.training.start import make_trainee
from vwlite.training.trainee import Trainee

Loaders = Iterable[Callable[[], Batch]]
Floats = NDArray[np.float32]


class Scored(NamedTuple):
    outputs: Floats  # what -p shows
    scores: Floats  # before the link: a column for each class of --oaa, or a single one


class ResidentModel:
    def __init__(self, model: Model) -> None:
        self.config = model.config
        self._session = Session(make_trainee(model, Listener()))
        self._fixed: Model | None = None  # until it next learns

    @classmethod
    def restore(cls, snapshot: Snapshot, options: dict[str, Any]) -> "ResidentModel":
        config = settle(options | {"testonly": snapshot.predict_only}, snapshot.settings)
        return cls(Model.restore(snapshot, config, fixed=snapshot.predict_only))

    @property
    def last_class(self) -> int:
        return self._session.trainee.model.learner.last_class

    def learn(self, loaders: Loaders, labels: Floats, weights: Floats) -> None:
        self._fixed = None
        for batch, start in self._loaded(loaders):
            stop = start + len(batch)
            label_rows(batch, labels[start:stop], weights[start:stop])
            self._session.process(batch, learn=True, on_fault=_refuse)

    def finish_pass(self) -> None:
        self._fixed = None
        self._session.trainee.finish_pass()

    def score(self, loaders: Loaders) -> Scored:
        session = Session(Trainee(self._predictor(), Listener()))
        session.trainee.observers.append(collector := _Collector())
        for batch, _ in self._loaded(loaders):
            session.process(batch, learn=False, on_fault=_refuse)
        scores = np.frombuffer(collector.scores, np.float32).reshape(-1, self.config.classes)
        return Scored(np.frombuffer(collector.outputs, np.float32), scores)

    def weights(self, hashes: NDArray[Any]) -> Floats:
        """Of some features, with a row for each class."""
        config = self.config
        first_slots = hashes.astype(np.uint64) << np.uint64(config.class_bits)
        slots = first_slots + np.arange(config.classes, dtype=np.uint64)[:, None]
        slots = (slots % np.uint64(1 << config.bit_precision)).astype(np.uint32)
        found = self._predictor().rule.table.read(Buffer(slots.tobytes()))
        return np.frombuffer(memoryview(found), np.float32).reshape(slots.shape)

    def save(self, path: str) -> None:
        save_snapshot(self._session.trainee.snapshot(), path)

    def __reduce__(self) -> tuple[Any, ...]:
        with ScratchOutput() as output:
            write_native(self._session.trainee.snapshot(), output)
            with output.reopen() as file:
                file.seek(0)
                return _unpickled, (file.read(), self.config.threads)

    def _predictor(self) -> Model:
        """The bare weights, as the command would load them under -t."""
        self._fixed = self._fixed or self._session.trainee.model.fixed()
        return self._fixed

    def _loaded(self, loaders: Loaders) -> Iterator[tuple[Batch, int]]:
        """Each batch, with the number of rows before it."""
        jobs, start = list(loaders), 0
        threads = thread_count(self.config)
        ahead = threads > 1 and len(jobs) > 1
        for batch in Pipeline(jobs, threads, lambda: None) if ahead else (job() for job in jobs):
            batch.place(0, start)
            yield batch, start
            start += len(batch)


def _unpickled(content: bytes, threads: int | None) -> ResidentModel:
    with ScratchOutput() as output:
        output.write(content)
        with output.reopen() as file:
            return ResidentModel.restore(read_snapshot(file), {"threads": threads})


def _refuse(batch: Batch, row: int, fault: int) -> NoReturn:
    index = batch.describe(row)["line"] - 1
    raise DataError(f"row {index}: {describe_fault(batch, row, fault)}")


class _Collector:
    def __init__(self) -> None:
        self.outputs, self.scores = bytearray(), bytearray()

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        # A bad row ends the work, so rows that count come as whole Predictions.
        self.outputs += memoryview(predictions.outputs())
        self.scores += memoryview(predictions.scores())
