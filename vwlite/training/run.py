"""A whole run: passes over the feed, with the bad lines, commands and checkpoints on the way."""

from contextlib import ExitStack, closing
from typing import Any

from vwlite.core.batch import Batch
from vwlite.core.errors import DataError, UsageError
from vwlite.core.faults import locate_fault
from vwlite.core.files import Output
from vwlite.formats.model_files import save_snapshot
from vwlite.readers.blocks import Reader
from vwlite.training.checkpoint import Checkpoints
from vwlite.training.feed import Feed, Parcel, Parcels
from vwlite.training.gate import Gate
from vwlite.training.listener import Interrupted, Listener
from vwlite.training.outputs import (
    PREDICTION_OUTPUTS,
    PredictionFile,
    check_run_outputs,
    checkpoint_path,
    save_on_command,
)
from vwlite.training.remarks import check_first_pass
from vwlite.training.resume import resumed_pass
from vwlite.training.summary import Summary, summarise
from vwlite.training.teaching import teach
from vwlite.training.trainee import Student
from vwlite.training.validation import Validation


class Run:
    def __init__(
        self,
        student: Student,
        reader: Reader,
        listener: Listener,
        resumed: dict[str, Any] | None = None,
    ) -> None:
        self._student = student
        self._config = config = student.config
        self._listener = listener
        check_run_outputs(config)
        path = checkpoint_path(config)
        self._checkpoints = Checkpoints(path, student.leader, resumed) if path else None
        self._resumed_from = self._checkpoints.position if self._checkpoints and resumed else None
        last_class = student.leader.model.learner.last_class
        cached = bool(
            self._resumed_from and self._resumed_from.cached and not self._resumed_from.rereadable
        )
        self._feed = Feed(config, reader, Gate(config, last_class), listener, trust_cache=cached)
        self.watchers = self._feed.watchers
        self._validation = Validation(config, last_class, listener) if config.validation else None
        self._outputs: dict[str, Output] = {}
        self._learning_from = 0  # the row of the batch at hand that the student set out from

    def execute(self) -> Summary:
        self._listener.started(self._config, self._feed.names)
        with ExitStack() as files:
            parcels = self._first_parcels()
            self._open_prediction_files(files)
            self._listener.can_wait = self._checkpoints is not None
            while not self._student.is_finished:
                self._learn_pass(parcels)
                self._finish_pass()
                parcels = self._read_pass(self._student.passes_done)
        trainee = self._student.leader
        summary = summarise(trainee, self._feed.counts.skipped_lines)
        trainee.return_to_best()
        return summary

    def discard_checkpoint(self) -> None:
        """Once the model is safe."""
        if self._checkpoints:
            self._checkpoints.remove()
            self._feed.discard_partial_cache()

    def _first_parcels(self) -> Parcels:
        if self._resumed_from is None:
            return self._read_pass(0)
        number, rows = self._student.passes_done + 1, self._resumed_from.rows
        self._listener.notice(f"resuming pass {number} after {rows:,} examples")
        return resumed_pass(self._resumed_from, self._student.leader, self._feed, self._read_pass)

    def _read_pass(self, number: int) -> Parcels:
        self._listener.began_pass(number + 1)
        if not self._config.shuffle or self._config.testonly:
            return self._feed.read_pass(self._prepare)
        from vwlite.training.shuffle import shuffled_pass  # most runs need not import it

        return shuffled_pass(self._feed, self._prepare, self._config, number, self._listener)

    def _prepare(self, batch: Batch) -> Any:
        if self._checkpoints and not self._student.passes_done:
            batch.digest_rows()
        return self._student.prepare(batch)

    def _open_prediction_files(self, files: ExitStack) -> None:
        sizes = self._resumed_from.output_sizes if self._resumed_from else {}
        for option in PREDICTION_OUTPUTS:
            if getattr(self._config, option) is not None:
                file = PredictionFile(self._config, option, sizes.get(option, 0))
                self._outputs[option] = files.enter_context(file.output)
                self._student.leader.observers.append(file)

    def _learn_pass(self, parcels: Parcels) -> None:
        with closing(parcels):
            try:
                for parcel in parcels:
                    self._learn_parcel(parcel)
                    for output in self._outputs.values():
                        output.flush()
                    self._listener.check_for_stop()
                self._listener.check_for_stop()  # the same signal may be what ended the input
            except (DataError, Interrupted) as error:
                if self._checkpoints:
                    self._checkpoints.salvage(error, self._feed, self._outputs)
                raise

    def _learn_parcel(self, parcel: Parcel) -> None:
        batch, prepared, start, stop = parcel
        checkpoints = self._checkpoints
        while start < stop:
            self._learning_from = start
            end = min(stop, start + checkpoints.rows_until_due) if checkpoints else stop
            teach(self._student, batch, prepared, start, end, self._on_fault, self._on_save)
            if checkpoints:
                checkpoints.advance(batch, start, end)
                if not checkpoints.rows_until_due:
                    checkpoints.save(self._feed, self._outputs)
            start = end

    def _on_save(self, path: str, line: int) -> None:
        try:
            target = save_on_command(self._student.leader, path)
            self._listener.notice(f"saving regressor to {target}")
        except UsageError as error:
            self._listener.warn(f"line {line} saves nothing: {error}")

    def _on_fault(self, batch: Batch, row: int, fault: int) -> None:
        if not self._config.skip_bad_lines:
            if self._checkpoints:
                self._checkpoints.advance(batch, self._learning_from, row)
            raise DataError(locate_fault(batch, row, fault, self._feed.names))
        if not self._student.passes_done:
            self._feed.counts.skip(batch, row, fault, self._feed.names, self._listener)

    def _finish_pass(self) -> None:
        self._student.finish_pass(self._validation)
        number, trainee = self._student.passes_done, self._student.leader
        if self._checkpoints:
            self._checkpoints.position.rows = 0
        if number == 1:
            check_first_pass(trainee, self._feed.counts, self._feed.gate, self._listener)
        if self._validation and (loss := trainee.passes.losses[-1]) is not None:
            self._listener.notice(f"pass {number}: validation loss = {loss:.6f}")
        if self._config.save_per_pass and self._config.final_regressor:
            snapshot = trainee.snapshot(self._config.predict_only_model)
            save_snapshot(snapshot, f"{self._config.final_regressor}.{number}")
