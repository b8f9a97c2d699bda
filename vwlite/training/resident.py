"""A model that stays in memory, to learn from and score data that is in memory too."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.faults import describe_fault
from vwlite.core.files import ScratchOutput
from vwlite.core.predictions import Predictions
from vwlite.formats.model_files import read_snapshot, save_snapshot
from vwlite.formats.native import write_native
from vwlite.loader.data_loader import thread_count
from vwlite.loader.pipeline import Job, Pipeline
from vwlite.metrics.diagnostics import Check, on_clipping, on_crowding, on_loss, on_order
from vwlite.metrics.observer import Metrics
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.resolve import settle
from vwlite.readers.arrays import label_rows
from vwlite.sklearn.parameters import ParameterListener, warn_with_parameters
from vwlite.training.session import Session
from vwlite.training.start import make_trainee
from vwlite.training.trainer import Trainee

Loaders = Iterable[Callable[[], Batch]]
Floats = NDArray[np.float32]

FIRST_ADVICE = 100  # rows; a model that is still being taught is not judged on fewer
ADVICE_GROWTH = 1.25  # it is judged again whenever its rows have grown by this factor


class Scored(NamedTuple):
    outputs: Floats  # what -p shows
    scores: Floats  # before the link: a column for each class of --oaa, or a single one


class ResidentModel:
    def __init__(self, model: Model, session: Session | None = None) -> None:
        self.config = model.config
        self._session = session or _quiet_session(model)
        self._checks: list[Check] = [on_order, on_loss, on_crowding]  # those yet to give a warning
        self._advice_due: float = FIRST_ADVICE
        self._fixed: Model | None = None  # until it next learns

    @classmethod
    def restore(cls, snapshot: Snapshot, options: dict[str, Any]) -> "ResidentModel":
        return cls(restored(snapshot, options))

    @property
    def last_class(self) -> int:
        return self._session.trainee.model.learner.last_class

    @property
    def classifies(self) -> bool:
        """By its options, or because it has met no label beyond -1 and 1."""
        config, learner = self.config, self._session.trainee.model.learner
        if config.oaa or config.loss_function in ("logistic", "hinge"):
            return True
        return learner.least_label >= -1 and learner.greatest_label <= 1

    def learn(self, loaders: Loaders, labels: Floats, weights: Floats) -> None:
        self.forget_predictor()
        for batch, start, prepared in self.loaded(loaders, self._session.trainee.prepare):
            stop = start + len(batch)
            label_rows(batch, labels[start:stop], weights[start:stop])
            self._session.process(batch, True, _refuse, prepared)

    def finish_pass(self) -> None:
        self.forget_predictor()
        self._session.finish_pass()

    def advise(self, width: int | None, *, goes_on: bool = False) -> None:
        """Give the command's warnings about training as Python warnings, each at most once.

        `width` is that of a matrix, or None for a table. With `goes_on`, more rows may follow,
        and most calls do nothing.
        """
        trainee = self._session.trainee
        rows = trainee.metrics.counts.sums["examples"]
        if goes_on and rows < self._advice_due:
            return
        self._advice_due = rows * ADVICE_GROWTH
        for check in tuple(self._checks):
            if check is on_crowding and self._has_a_slot_for_each(width):
                continue
            for warning in check(trainee):
                self._checks.remove(check)
                warn_with_parameters(warning)

    def _has_a_slot_for_each(self, width: int | None) -> bool:
        """Return whether the only features are a matrix's columns, and they all fit the table."""
        config = self.config
        makes_more = config.quadratic or config.cubic or config.interactions or config.ngram
        room = 1 << config.bit_precision - config.class_bits
        return width is not None and width <= room and not makes_more

    def forget_predictor(self) -> None:
        """For when the model is about to change."""
        self._fixed = None

    def score(self, loaders: Loaders) -> Scored:
        """Return the predictions, with a Python warning if clipping has decided many."""
        session = Session(Trainee(self._predictor(), Listener()))
        session.trainee.observers.append(collector := _Collector())
        for batch, _, prepared in self.loaded(loaders, session.trainee.prepare):
            session.process(batch, False, _refuse, prepared)
        for warning in on_clipping(session.trainee):
            warn_with_parameters(warning)
        scores = np.frombuffer(collector.scores, np.float32).reshape(-1, self.config.classes)
        return Scored(np.frombuffer(collector.outputs, np.float32), scores)

    def weights(self, hashes: NDArray[Any]) -> Floats:
        """Of some features, with a row for each class."""
        config = self.config
        first_slots = hashes.astype(np.uint64) << np.uint64(config.class_bits)
        slots = first_slots + np.arange(config.classes, dtype=np.uint64)[:, None]
        return self.weights_at((slots % np.uint64(1 << config.bit_precision)).astype(np.uint32))

    def weights_at(self, slots: NDArray[np.uint32]) -> Floats:
        found = self._predictor().rule.table.read(Buffer(slots.tobytes()))
        return np.frombuffer(memoryview(found), np.float32).reshape(slots.shape)

    def save(self, path: str) -> None:
        save_snapshot(self._session.trainee.snapshot(self.config.predict_only_model), path)

    def packed(self) -> bytes:
        """For `unpacked`."""
        with ScratchOutput() as output:
            write_native(self._session.trainee.snapshot(), output)
            with output.reopen() as file:
                file.seek(0)
                return file.read()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.packed(), self.config.threads)

    def _predictor(self) -> Model:
        """The bare weights, as the command would load them under -t."""
        self._fixed = self._fixed or self._session.trainee.model.fixed()
        return self._fixed

    def loaded(
        self, loaders: Loaders, prepare: Callable[[Batch], list[Predictions]]
    ) -> Iterator[tuple[Batch, int, list[Predictions]]]:
        """Each batch, the number of rows or lines before it, and what was prepared for it ahead."""

        def work(load: Callable[[], Batch]) -> tuple[Batch, list[Predictions]]:
            return (batch := load()), prepare(batch)

        jobs, start = [Job(partial(work, load), is_light=True) for load in loaders], 0
        threads = thread_count(self.config) if len(jobs) > 1 else 1
        done = (
            Pipeline(jobs, threads, lambda: None) if threads > 1 else (job.work() for job in jobs)
        )
        for batch, prepared in done:
            batch.place(0, start)
            yield batch, start, prepared
            start += batch.line_count


def _quiet_session(model: Model) -> Session:
    """Return a session that keeps only those metrics that the warnings need."""
    trainee = make_trainee(model, ParameterListener())
    trainee.metrics = Metrics(replace(model.config, quiet=True))
    trainee.observers = [trainee.metrics]
    return Session(trainee)


def restored(snapshot: Snapshot, options: dict[str, Any]) -> Model:
    testonly = options.get("testonly") or snapshot.predict_only
    config = settle(options | {"testonly": testonly}, snapshot.settings)
    return Model.restore(snapshot, config, fixed=snapshot.predict_only)


def unpacked(content: bytes, options: dict[str, Any]) -> Model:
    with ScratchOutput() as output:
        output.write(content)
        with output.reopen() as file:
            return restored(read_snapshot(file), options)


def _unpickled(content: bytes, threads: int | None) -> ResidentModel:
    return ResidentModel(unpacked(content, {"threads": threads}))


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
