"""A run over files or a stream: its passes, with the bad lines and checkpoints on the way."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from vwlite.callbacks import Callbacks, Interrupted
from vwlite.core.errors import DataError, OutputError, UsageError, VwliteError
from vwlite.core.typing import Any
from vwlite.loader.bad_lines import BadLineError, BadLinePolicy
from vwlite.loader.chunks import Chunk, Chunks
from vwlite.loader.data_loader import DataLoader
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.metrics.summary import Summary, summarise
from vwlite.readers.blocks import Reader
from vwlite.training.checkpoint import Checkpoints, needs_whole_stream
from vwlite.training.input_warnings import check_first_pass, drift_check
from vwlite.training.outputs import check_run_outputs, save_on_command, save_pass
from vwlite.training.passes import run_passes
from vwlite.training.rows import steps
from vwlite.training.trainer import Trainable
from vwlite.training.validation import Validation

FAILURES = (VwliteError, OSError, MemoryError, Interrupted)


class Run:
    def __init__(
        self,
        trainable: Trainable,
        reader: Reader,
        callbacks: Callbacks,
        resumed: dict[str, Any] | None = None,
    ) -> None:
        """`resumed` is the state of the run that a checkpoint stored, if any."""
        self._trainable = trainable
        self._config = config = trainable.config
        self._callbacks = callbacks
        check_run_outputs(config)
        self._checkpoints = checkpoints = Checkpoints(trainable.leader, resumed)
        last_class = trainable.leader.model.task.last_class
        trust_cache = checkpoints.position.cached and not checkpoints.position.rereadable
        labels = LabelPreprocessor(config, last_class)
        self.loader = DataLoader(config, reader, labels, callbacks, trust_cache)
        trainable.defer_metrics(self.loader.backlog)
        self._validation = Validation(config, last_class, callbacks) if config.validation else None
        self._bad_lines = BadLinePolicy.warning(
            config.skip_bad_lines, self.loader.locate, callbacks
        )
        self._bad_lines.skipped = checkpoints.position.skipped_lines
        self._input_warnings: list[str] = []
        self._is_resumed = resumed is not None
        is_trained = config.initial_regressor and not self._is_resumed
        self._drift = drift_check(trainable.leader.model, callbacks) if is_trained else None
        self._resumed_chunks: Chunks | None = None
        # The failures after which the model would agree with the position that a checkpoint has.
        self._recoverable: tuple[type[BaseException], ...] = FAILURES

    def execute(self) -> Summary:
        trainable, callbacks = self._trainable, self._callbacks
        callbacks.on_start(self._config, self.loader.names)
        self._warn_if_stream_is_not_kept()
        with ExitStack() as cleanup:
            cleanup.callback(self.loader.close)
            if self._is_resumed:
                self._resumed_chunks = cleanup.enter_context(closing(self._find_place()))
            self._files = self._checkpoints.open_prediction_files(self.loader.backlog)
            cleanup.callback(self._files.close)
            trainable.leader.observers.append(self._files)
            callbacks.can_wait = self._checkpoints.is_enabled or self._files.has_table_file
            with self.checkpointing_on_failure():
                self._redo_failed_writes()
                run_passes(trainable, self._run_pass, callbacks, self._validation, self._after_pass)
                self._files.close()  # the end of a table is written only now, and may fail
        trainer = trainable.leader
        summary = summarise(
            trainer.model, trainer.stats, self._bad_lines.skipped, self._input_warnings
        )
        trainer.return_to_best()
        self._checkpoints.position.is_trained = True
        return summary

    @contextmanager
    def checkpointing_on_failure(self) -> Iterator[None]:
        """Write a checkpoint if the block fails and the run's state is consistent."""
        try:
            yield
        except FAILURES as error:
            is_abrupt = isinstance(error, Interrupted) and error.at_once
            if isinstance(error, self._recoverable) and not is_abrupt:
                self._checkpoints.salvage(error, self.loader, self._files, self._bad_lines.skipped)
            raise

    def discard_checkpoint(self) -> None:
        if self._checkpoints.remove():  # or else a partial cache is another model's
            self.loader.discard_partial_cache()

    def _warn_if_stream_is_not_kept(self) -> None:
        config, loader = self._config, self.loader
        is_stream = not (loader.is_rereadable or loader.is_in_cache_file)
        is_lost = is_stream and needs_whole_stream(config, loader.keeps_stream)
        if is_lost and self._checkpoints.is_enabled:
            asks_to_resume = config.resume or config.checkpoint_every
            cause = "with --examples" if config.examples else "without --cache_file"
            (self._callbacks.warn if asks_to_resume else self._callbacks.notice)(
                f"{cause}, a stream with --passes or --shuffle cannot be resumed "
                "unless it is given again from its start"
            )

    def _find_place(self) -> Chunks:
        from vwlite.training.resume import resumed_pass  # most runs need not import it

        position, trainer = self._checkpoints.position, self._trainable.leader
        self._callbacks.notice(
            f"resuming pass {trainer.passes_done + 1} after {position.rows:,} examples"
        )
        return resumed_pass(position, trainer, self.loader, self._read_pass)

    def _redo_failed_writes(self) -> None:
        self._files.flush()
        position = self._checkpoints.position
        if self._trainable.passes_done and not (position.rows or position.is_trained):
            save_pass(self._trainable.leader)

    def _read_pass(self, number: int) -> Chunks:
        if not self._config.shuffle or self._config.testonly:
            return self.loader.read_pass(self._trainable.models)
        from vwlite.loader.shuffle import shuffled_pass  # most runs need not import it

        models, on_read = self._trainable.models, self._checkpoints.read_ahead
        return shuffled_pass(self.loader, models, number, self._bad_lines, on_read)

    def _run_pass(self) -> None:
        bad_lines = self._bad_lines
        if self._trainable.passes_done:
            bad_lines = bad_lines.for_later_passes()
        chunks = self._resumed_chunks or self._read_pass(self._trainable.passes_done)
        self._resumed_chunks = None
        with closing(chunks):
            for chunk in chunks:
                try:
                    self._learn(chunk, bad_lines)
                except DataError:
                    self._files.flush()  # the predictions before the bad line
                    raise
                self._flush()
                self._callbacks.check_for_stop()
        self._checkpoints.position.rows = 0
        self._recoverable = (OutputError,)  # setting the best model aside is a pass's last step

    def _learn(self, chunk: Chunk, bad_lines: BadLinePolicy) -> None:
        checkpoints, (batch, start, stop, *_) = self._checkpoints, chunk
        if self._drift:
            self._drift.add(self._trainable.leader.model, batch, start, stop)
        while start < stop:
            rows = chunk.rows(start, min(stop, start + checkpoints.rows_until_due))
            self._recoverable = ()
            try:
                for reached in steps(self._trainable.learn, rows, bad_lines, self._on_save):
                    checkpoints.advance(batch, start, reached)
                    start = reached
            except BadLineError as error:
                checkpoints.advance(batch, start, error.row)
                self._recoverable = FAILURES
                raise
            self._recoverable = FAILURES
            if not checkpoints.rows_until_due:
                checkpoints.save(self.loader, self._files, self._bad_lines.skipped)

    def _on_save(self, path: str, line: int) -> None:
        try:
            save_on_command(self._trainable.leader, path, self._callbacks)
        except UsageError as error:
            self._callbacks.warn(f"line {line} saves nothing: {error}")
        except OutputError:
            self._recoverable = FAILURES
            raise

    def _after_pass(self) -> None:
        if self._trainable.passes_done == 1:
            counts, skipped = self.loader.preprocessor.counts, self._bad_lines.skipped
            leader = self._trainable.leader
            self._input_warnings = check_first_pass(leader, counts, skipped, self._callbacks)
            self._input_warnings += self._drift.warnings if self._drift else []
            self._input_warnings += self._validation.warnings if self._validation else []
        self._recoverable = FAILURES
        self._flush()  # coordinate descent makes its predictions only now
        if self._validation:
            self._validation.raise_bad_line()

    def _flush(self) -> None:
        self._files.flush()
        if audit := self._trainable.leader.audit:
            audit.raise_failure()
