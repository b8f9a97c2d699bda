"""A whole run: passes over the feed, with the bad lines, commands and checkpoints on the way."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from vwlite.callbacks import Interrupted, Listener
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError, OutputError, UsageError, VwliteError
from vwlite.core.faults import locate_fault
from vwlite.loader.data_loader import Feed, Parcel, Parcels
from vwlite.loader.label_preprocessor import Gate
from vwlite.metrics.summary import Summary, summarise
from vwlite.readers.blocks import Reader
from vwlite.training.checkpoint import Checkpoints, Position, needs_whole_stream
from vwlite.training.input_warnings import check_first_pass
from vwlite.training.outputs import (
    PREDICTION_OUTPUTS,
    check_run_outputs,
    checkpoint_path,
    save_on_command,
    save_pass,
)
from vwlite.training.prediction_file import PredictionFile
from vwlite.training.resume import resumed_pass
from vwlite.training.teaching import teach
from vwlite.training.trainer import Student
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
        self._outputs: dict[str, PredictionFile] = {}
        self._learning_from = 0  # the row of the batch at hand that the student set out from
        self._is_updating = False  # the model is ahead of the position that a checkpoint records

    def execute(self) -> Summary:
        self._listener.started(self._config, self._feed.names)
        self._warn_if_stream_is_not_kept()
        with ExitStack() as files:
            files.callback(self._feed.close)
            parcels = files.enter_context(closing(self._first_parcels()))
            self._open_prediction_files(files)
            self._listener.can_wait = self._checkpoints is not None
            with self.checkpointing_on_failure():
                self._redo_failed_writes()
                while not self._student.is_finished:
                    self._learn_pass(parcels)
                    self._finish_pass()
                    parcels = self._read_pass(self._student.passes_done)
        trainee = self._student.leader
        summary = summarise(trainee, self._feed.counts.skipped_lines)
        trainee.return_to_best()
        return summary

    @contextmanager
    def checkpointing_on_failure(self) -> Iterator[None]:
        """Write a checkpoint if the block fails, provided that the run's state is whole."""
        try:
            yield
        except (VwliteError, OSError, MemoryError, Interrupted) as error:
            is_abrupt = self._is_updating or (isinstance(error, Interrupted) and error.at_once)
            if self._checkpoints and not is_abrupt:
                self._checkpoints.salvage(error, self._feed, self._outputs)
            raise

    def _warn_if_stream_is_not_kept(self) -> None:
        config, feed = self._config, self._feed
        is_stream = self._checkpoints and not (feed.is_rereadable or feed.is_in_cache_file)
        if is_stream and needs_whole_stream(config, feed.keeps_stream):
            say = self._listener.notice
            if config.resume or config.checkpoint_every:
                say = self._listener.warn
            say(
                "without --cache_file, a stream with --passes or --shuffle cannot be resumed "
                "unless it is given again from its start"
            )

    def _redo_failed_writes(self) -> None:
        if self._resumed_from:
            self._flush_predictions()
            if self._student.passes_done and not self._resumed_from.rows:
                save_pass(self._student.leader)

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
        trainee = self._student.leader
        return resumed_pass(
            self._resumed_from, trainee, self._feed, self._read_pass, self._listener
        )

    def _read_pass(self, number: int) -> Parcels:
        self._listener.began_pass(number + 1)
        if not self._config.shuffle or self._config.testonly:
            return self._feed.read_pass(self._prepare)
        from vwlite.loader.shuffle import shuffled_pass  # most runs need not import it

        on_read = self._checkpoints.read_ahead if self._checkpoints else lambda *_: None
        return shuffled_pass(
            self._feed, self._prepare, self._config, number, self._listener, on_read
        )

    def _prepare(self, batch: Batch) -> Any:
        if self._checkpoints and not self._student.passes_done:
            batch.digest_rows()
        return self._student.prepare(batch)

    def _open_prediction_files(self, files: ExitStack) -> None:
        position = self._resumed_from or Position()
        for option in PREDICTION_OUTPUTS:
            if getattr(self._config, option) is not None:
                file = PredictionFile(self._config, option, position.output_sizes.get(option, 0))
                file.unwritten += bytes.fromhex(position.unwritten.get(option, ""))
                files.enter_context(file.output)
                self._outputs[option] = file
                self._student.leader.observers.append(file)

    def _flush_predictions(self) -> None:
        for file in self._outputs.values():
            file.flush()

    def _learn_pass(self, parcels: Parcels) -> None:
        with closing(parcels):
            for parcel in parcels:
                try:
                    self._learn_parcel(parcel)
                except DataError:
                    self._flush_predictions()  # those before the bad line
                    raise
                self._flush_predictions()
                self._listener.check_for_stop()

    def _learn_parcel(self, parcel: Parcel) -> None:
        batch, prepared, start, stop = parcel
        checkpoints = self._checkpoints
        while start < stop:
            end = min(stop, start + checkpoints.rows_until_due) if checkpoints else stop
            end = max(batch.next_event(start, end), start + 1)  # a `save` line goes by itself
            self._learning_from, self._is_updating = start, True
            teach(self._student, batch, prepared, start, end, self._on_fault, self._on_save)
            if checkpoints:
                checkpoints.advance(batch, start, end)
            self._is_updating = False
            if checkpoints and not checkpoints.rows_until_due:
                checkpoints.save(self._feed, self._outputs)
            start = end

    def _on_save(self, path: str, line: int) -> None:
        try:
            target = save_on_command(self._student.leader, path)
            self._listener.notice(f"saving regressor to {target}")
        except UsageError as error:
            self._listener.warn(f"line {line} saves nothing: {error}")
        except OutputError:
            self._is_updating = False
            raise

    def _on_fault(self, batch: Batch, row: int, fault: int) -> None:
        if not self._config.skip_bad_lines:
            if self._checkpoints:
                self._checkpoints.advance(batch, self._learning_from, row)
            self._is_updating = False
            raise DataError(locate_fault(batch, row, fault, self._feed.names))
        if not self._student.passes_done:
            self._feed.counts.skip(batch, row, fault, self._feed.names, self._listener)

    def _finish_pass(self) -> None:
        self._is_updating = True
        if self._checkpoints:
            self._checkpoints.position.rows = 0
        try:
            self._student.finish_pass(self._validation)
        except OutputError:  # in setting the best model aside, which is its last step
            self._is_updating = False
            raise
        number, trainee = self._student.passes_done, self._student.leader
        if number == 1:
            check_first_pass(trainee, self._feed.counts, self._feed.gate, self._listener)
        self._is_updating = False
        if self._validation and (loss := trainee.passes.losses[-1]) is not None:
            self._listener.notice(f"pass {number}: validation loss = {loss:.6f}")
        self._flush_predictions()  # coordinate descent makes them only now
        save_pass(trainee)
