"""A whole run: passes over the feed, with the bad lines, commands and checkpoints on the way."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from typing import Any

from vwlite.core.batch import Batch, Role
from vwlite.core.errors import DataError, ModelError, UsageError, VwliteError
from vwlite.core.faults import locate_fault
from vwlite.formats.model_files import save_snapshot
from vwlite.readers.blocks import Reader
from vwlite.training.checkpoint import Checkpoints, Position
from vwlite.training.feed import Feed, Parcel
from vwlite.training.gate import Gate
from vwlite.training.listener import Interrupted, Listener
from vwlite.training.outputs import (
    PREDICTION_OUTPUTS,
    PredictionFile,
    check_run_outputs,
    checkpoint_path,
    save_on_command,
    write_models,
)
from vwlite.training.remarks import InputCounts, check_first_pass
from vwlite.training.summary import Summary, summarise
from vwlite.training.trainee import Trainee


class Run:
    def __init__(
        self,
        trainee: Trainee,
        reader: Reader,
        listener: Listener,
        resumed: dict[str, Any] | None = None,
    ) -> None:
        self._trainee = trainee
        self._config = config = trainee.config
        self._listener = listener
        check_run_outputs(config)
        path = checkpoint_path(config)
        self._checkpoints = Checkpoints(path) if path else None
        self._position = Position(**resumed["position"]) if resumed else Position()
        self._counts = InputCounts(**resumed["counts"]) if resumed else InputCounts()
        if self._checkpoints and resumed:
            self._checkpoints.restore(trainee, resumed)
        gate = Gate(config, trainee.model.learner.last_class)
        self._feed = Feed(config, reader, gate, listener, trust_cache=not self._in_first_pass)
        self._resumes = resumed is not None
        self._files: dict[str, PredictionFile] = {}
        self._unsaved_rows = 0
        self._learning_from = 0  # the row of the batch at hand that the trainee set out from

    @property
    def _in_first_pass(self) -> bool:
        return not self._trainee.passes.losses

    def execute(self) -> Summary:
        self._listener.started(self._config, self._feed.names)
        with ExitStack() as stack:
            parcels = self._resumed_pass() if self._resumes else self._new_pass()
            for option in PREDICTION_OUTPUTS:
                if getattr(self._config, option) is not None:
                    kept = self._position.output_sizes.get(option, 0)
                    self._files[option] = file = PredictionFile(self._config, option, kept)
                    self._trainee.observers.append(file)
                    stack.enter_context(file.output)
            self._listener.can_wait = self._checkpoints is not None
            while not self._trainee.is_finished:
                self._learn_pass(parcels)
                self._finish_pass()
                parcels = self._new_pass()
        summary = summarise(self._trainee, self._counts.skipped_lines)
        self._trainee.return_to_best()
        write_models(self._trainee)
        if self._checkpoints:
            self._checkpoints.remove()
            self._feed.discard_partial_cache()
        return summary

    def _new_pass(self) -> Iterator[Parcel]:
        return self._feed.read_pass(self._trainee.prepare)

    def _learn_pass(self, parcels: Iterator[Parcel]) -> None:
        with closing(parcels):  # type: ignore[type-var]
            try:
                for parcel in parcels:
                    if self._in_first_pass:
                        self._counts.add(parcel.batch)
                    self._learn_parcel(parcel)
                    for file in self._files.values():
                        file.output.flush()
                    self._listener.check_for_stop()
                self._listener.check_for_stop()  # the same signal may be what ended the input
            except (DataError, Interrupted) as error:
                self._salvage(error)
                raise

    def _learn_parcel(self, parcel: Parcel) -> None:
        batch, prepared, start, stop = parcel
        every = self._config.checkpoint_every if self._checkpoints else None
        while start < stop:
            due = min(stop, start + every - self._unsaved_rows) if every else stop
            end = batch.next_event(start, due)
            if end == start:
                self._handle_event(batch, start)
                end += 1
            self._learning_from = start
            self._trainee.learn(prepared, start, end, self._on_fault)
            self._advance(batch, start, end)
            if self._unsaved_rows == every:
                self._save_checkpoint()
            start = end

    def _advance(self, batch: Batch, start: int, stop: int) -> None:
        if not self._checkpoints or start == stop:
            return
        position = self._position
        position.rows += stop - start
        position.line = batch.describe(stop - 1)["line"]
        self._unsaved_rows += stop - start
        if self._in_first_pass:
            position.first_pass_rows = position.rows
            position.digest = batch.fingerprint(start, stop, position.digest)

    def _handle_event(self, batch: Batch, row: int) -> None:
        facts = batch.describe(row)
        if facts["role"] == Role.SAVE_COMMAND:
            self._save_on_command(os.fsdecode(facts["tag"][len("save_") :]), facts["line"])
        else:
            self._learning_from = row
            self._on_fault(batch, row, facts["fault"])
            self._position.skipped_rows += self._in_first_pass

    def _on_fault(self, batch: Batch, row: int, fault: int) -> None:
        if not self._config.skip_bad_lines:
            self._advance(batch, self._learning_from, row)
            raise DataError(locate_fault(batch, row, fault, self._feed.names))
        if self._in_first_pass:
            self._counts.skip(batch, row, fault, self._feed.names, self._listener)

    def _save_on_command(self, path: str, line: int) -> None:
        try:
            self._listener.notice(f"saving regressor to {save_on_command(self._trainee, path)}")
        except UsageError as error:
            self._listener.warn(f"line {line} saves nothing: {error}")

    def _finish_pass(self) -> None:
        first = self._in_first_pass
        self._trainee.finish_pass()
        self._position.rows = 0
        if first:
            check_first_pass(self._trainee, self._counts, self._feed.gate, self._listener)
        if self._config.save_per_pass and self._config.final_regressor:
            snapshot = self._trainee.snapshot(self._config.predict_only_model)
            save_snapshot(
                snapshot, f"{self._config.final_regressor}.{len(self._trainee.passes.losses)}"
            )

    def _save_checkpoint(self) -> None:
        assert self._checkpoints
        for option, file in self._files.items():
            file.output.flush(to_disk=True)
            self._position.output_sizes[option] = file.output.size
        self._position.replayable = self._feed.can_replay
        self._feed.keep_partial_cache()
        run = {"position": asdict(self._position), "counts": asdict(self._counts)}
        self._checkpoints.save(self._trainee, run)
        self._unsaved_rows = 0

    def _salvage(self, error: BaseException) -> None:
        """Keep what has been learned, and add to the error how to go on from there."""
        if not self._checkpoints or not self._trainee.tally.state["labelled"]:
            return
        try:
            self._save_checkpoint()
        except VwliteError as failure:
            error.add_note(f"No checkpoint was written: {failure}")
            return
        advice = "run the same command with --resume"
        if self._feed.can_replay:
            advice = f"repair the input and {advice}" if isinstance(error, DataError) else advice
        elif self._config.passes > 1 and not self._config.cache_file:
            advice = (
                "start from it with -i (several passes over a stream resume only with --cache_file)"
            )
        elif self._in_first_pass:
            advice += f", giving it the input after line {self._position.line}"
        error.add_note(f"The work so far is in {self._checkpoints.path}. To go on, {advice}.")

    def _resumed_pass(self) -> Iterator[Parcel]:
        """The rest of the checkpoint's pass, once the input has proved to be the same."""
        position, feed = self._position, self._feed
        self._listener.notice(
            f"resuming pass {len(self._trainee.passes.losses) + 1} after {position.rows} examples"
        )
        if not position.replayable:
            if self._config.passes > 1 and not self._config.cache_file:
                raise UsageError(
                    "several passes over a stream can be resumed only with --cache_file"
                )
            if self._in_first_pass and not feed.start_with_partial_cache(position.rows):
                if self._config.passes > 1:
                    raise ModelError(f"cannot resume: {self._config.cache_file}.partial is missing")
                return feed.read_pass(self._trainee.prepare, position.rows - position.skipped_rows)
        rows, digest, rest = _pass_over(self._new_pass(), position.first_pass_rows)
        grown = not self._in_first_pass and any(parcel.start < parcel.stop for parcel in rest)
        if grown or (rows, digest) != (position.first_pass_rows, position.digest):
            rest.close()
            raise DataError(
                "cannot resume: the input that the checkpoint had learned has changed, or the "
                "holdout options have; restore them, or run without --resume to start afresh"
            )
        return rest if self._in_first_pass else _pass_over(self._new_pass(), position.rows)[2]


def _pass_over(parcels: Iterator[Parcel], rows: int) -> tuple[int, int, Any]:
    """Draw up to so many rows. Gives their number, their digest, and the parcels that are left."""
    passed = digest = 0
    remainder = []
    while passed < rows and (parcel := next(parcels, None)):
        end = min(parcel.stop, parcel.start + rows - passed)
        digest = parcel.batch.fingerprint(parcel.start, end, digest)
        passed += end - parcel.start
        remainder = [parcel._replace(start=end)]

    def rest() -> Iterator[Parcel]:
        yield from remainder
        yield from parcels

    return passed, digest, rest()
