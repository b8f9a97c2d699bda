"""A checkpoint is an ordinary model that also says where its run stood."""

import os
from contextlib import suppress
from functools import partial

from vwlite.core.backlog import Backlog
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError, ModelError, OutputError, VwliteError
from vwlite.core.files import remove_if_present
from vwlite.core.typing import Any
from vwlite.formats.model_files import ScratchModel, open_snapshot, save_snapshot
from vwlite.loader.data_loader import DataLoader
from vwlite.options.config import Config
from vwlite.training.outputs import checkpoint_path
from vwlite.training.position import Position
from vwlite.training.prediction_files import PredictionFiles
from vwlite.training.trainer import Trainer

MAX_UNWRITTEN = 16 << 20  # bytes of predictions


class Checkpoints:
    """Follows a run's position, and writes it with the model. Without -f, it does nothing."""

    def __init__(self, trainer: Trainer, resumed: dict[str, Any] | None) -> None:
        self._path = checkpoint_path(trainer.config) or ""
        self._best_path = f"{self._path}.best"
        self._trainer = trainer
        self._saved_best: ScratchModel | None = None
        self._unsaved_rows = 0
        self._rows_read = 0  # by --shuffle
        self.is_enabled = bool(self._path)
        self.position = Position()
        if resumed and self.is_enabled:
            self._restore(resumed)
        self._earlier_input_rows = self.position.input_rows

    def _restore(self, run: dict[str, Any]) -> None:
        try:
            self.position, has_best = Position.restore(run["position"]), run["has_best"]
            self._trainer.stats.restore(run["trainee"])
            self._trainer.model.task.restore_run_state(run["trainee"]["learner"])
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
            raise ModelError(
                f"cannot resume: {self._path} does not say where its run stood; "
                "start from it with -i"
            ) from None
        if has_best:
            with open_snapshot(self._best_path) as snapshot:
                self._trainer.best = self._saved_best = ScratchModel(snapshot)
        self._trainer.keep_if_best()  # the run may have stopped at failing to

    @property
    def rows_until_due(self) -> int:
        return (self._trainer.config.checkpoint_every or 2**63) - self._unsaved_rows

    def advance(self, batch: Batch, start: int, stop: int) -> None:
        """Record rows that have been learned or skipped."""
        if start == stop or not self.is_enabled:
            return
        position = self.position
        position.rows += stop - start
        self._unsaved_rows += stop - start
        if not self._trainer.passes_done:
            position.first_pass_rows = position.rows
            self._trainer.stats.defer(partial(position.add_to_digest, batch, start, stop))
            self._reach(position.rows, batch, stop)

    def read_ahead(self, batch: Batch, start: int, stop: int) -> None:
        """Record rows that --shuffle has read, and will yield later."""
        if self.is_enabled and not self._trainer.passes_done:
            self._rows_read += stop - start
            self._reach(self._rows_read, batch, stop)

    def _reach(self, input_rows: int, batch: Batch, stop: int) -> None:
        if input_rows > self.position.input_rows:
            self.position.input_rows = input_rows
            self.position.line = batch.line_before(stop)

    def save(self, loader: DataLoader, files: PredictionFiles, skipped_lines: int) -> None:
        position, trainer = self.position, self._trainer
        trainer.stats.catch_up()
        self._note_outputs(files)
        position.skipped_lines = skipped_lines
        if position.input_rows > self._earlier_input_rows:
            position.opening = loader.opening[: position.input_rows]
            layout = loader.reader.layout or position.layout
            position.layout = None if loader.is_rereadable else layout
            loader.keep_partial_cache()
        position.rereadable, position.cached = loader.is_rereadable, loader.is_in_cache_file
        model_path = trainer.config.final_regressor
        # The best pass goes first: after a crash between the two, the run reaches it again.
        if trainer.best and trainer.best is not self._saved_best:
            save_snapshot(trainer.best.snapshot(), self._best_path, like=model_path)
            self._saved_best = trainer.best
        run = {
            "position": vars(position),
            "trainee": trainer.stats.state | {"learner": trainer.model.task.run_state},
            "has_best": trainer.best is not None,
        }
        save_snapshot(trainer.snapshot()._replace(run=run), self._path, like=model_path)
        self._unsaved_rows = 0

    def _note_outputs(self, files: PredictionFiles) -> None:
        with suppress(OutputError, BrokenPipeError):
            files.flush(to_disk=True)
        kept = {name: text for name, text in files.unwritten.items() if len(text) <= MAX_UNWRITTEN}
        self.position.output_sizes = {name: files.written[name] for name in kept}
        self.position.unwritten = {name: text.hex() for name, text in kept.items()}

    def open_prediction_files(self, backlog: Backlog) -> PredictionFiles:
        """Open -p and -r as they were at the checkpoint."""
        files = PredictionFiles(self._trainer.config, self.position.output_sizes, backlog)
        for option, text in files.unwritten.items():
            text += bytes.fromhex(self.position.unwritten.get(option, ""))
        return files

    def salvage(
        self, error: BaseException, loader: DataLoader, files: PredictionFiles, skipped_lines: int
    ) -> None:
        """Write a checkpoint, and add a note to the error that says how to resume."""
        if not self.is_enabled:
            return
        has_read_stream = self.position.input_rows > 0 and not loader.is_rereadable
        has_learned = self._trainer.stats.tally.state["labelled"]
        if not (has_learned or (has_read_stream and loader.keeps_stream)):
            if has_read_stream:
                error.add_note("Nothing had been learned. To start again, give the whole input.")
            return
        try:
            self.save(loader, files, skipped_lines)
        except (VwliteError, MemoryError) as failure:
            error.add_note(f"No checkpoint was written: {str(failure) or 'out of memory'}")
            return
        remedy = "run the same command with --resume"
        if self._trainer.config.predictions_table is not None:  # which cannot be resumed
            remedy += " and without --predictions_table"
        remedy += self._input_to_give(loader)
        if isinstance(error, DataError):
            remedy = f"repair the input and {remedy}"
        error.add_note(f"The work so far is in {self._path}. To go on, {remedy}.")

    def _input_to_give(self, loader: DataLoader) -> str:
        if not self.position.is_in_stream:
            return ""
        if self._trainer.is_finished:
            return ", giving it no input"
        config = self._trainer.config
        if needs_whole_stream(config, loader.keeps_stream) or len(loader.names) > 1:
            could_keep = not (config.cache_file or config.examples)
            advice = "; --cache_file would have kept it" if could_keep else ""
            return f", giving it the whole input again{advice}"
        if self.position.input_rows == self._earlier_input_rows:
            return ", giving it this run's input again"
        whose = "this run's" if self._earlier_input_rows else "the"
        return f", giving it {whose} input after line {self.position.line}"

    def remove(self) -> bool:
        """Remove the checkpoint, and return whether there was one."""
        if not self.is_enabled:
            return False
        was_there = os.path.exists(self._path)
        remove_if_present(self._path)
        remove_if_present(self._best_path)
        return was_there


def needs_whole_stream(config: Config, is_kept: bool) -> bool:
    """Return whether resuming takes a stream's earlier rows, and no cache has kept them."""
    return (config.passes > 1 or config.shuffle) and not is_kept
