"""A model that is handed its rows by a caller: the daemon, a Workspace or an estimator."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from vwlite.callbacks import plural
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError, OutputError, VwliteError
from vwlite.core.paths import is_special
from vwlite.core.typing import TYPE_CHECKING
from vwlite.formats.model_files import open_snapshot, save_snapshot
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.loader.chunks import Chunk, Chunks, load_in_order, thread_count
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.metrics.summary import summarise
from vwlite.model.model import Model
from vwlite.options.config import MODEL_OUTPUTS
from vwlite.readers.blocks import Block
from vwlite.training.input_warnings import check_first_pass, drift_check
from vwlite.training.outputs import save_on_command
from vwlite.training.prediction_files import PredictionFiles
from vwlite.training.results import Outcome, write_results
from vwlite.training.rows import steps
from vwlite.training.trainer import Trainer

if TYPE_CHECKING:
    from vwlite.metrics.drift_check import DriftCheck

FEWEST_IN_A_BATCH = 100  # rows, for a check for drift of its own
_LEARNED = ("labelled_weight", "loss")  # the totals that only learning changes


class Session:
    """Gives a trainer its label checks, bad-line policy and outputs, but no reader."""

    def __init__(
        self,
        trainer: Trainer,
        bad_lines: BadLinePolicy,
        files: PredictionFiles | None = None,
        trained_by: "Session | None" = None,
    ) -> None:
        """If another session trained the model, this one need not list again what to check."""
        self.trainer = trainer
        self.config = config = trainer.config
        self.bad_lines = bad_lines
        self.files = files
        if files:
            trainer.observers.append(files)
        last_class = trainer.model.task.last_class
        # There are two, so that a placeholder label given for prediction cannot bind training.
        self._learning = LabelPreprocessor(config, last_class)
        self._predicting = LabelPreprocessor(config.replace(testonly=True), last_class)
        self._predictor: Model | None = None
        self._has_warned_of_tags = self._has_checked_actions = False
        model = trainer.model
        self._is_trained = bool(trained_by or model.task.is_fixed or any(model.totals.values()))
        self._drift: DriftCheck | None = (
            trained_by._drift and trained_by._drift.afresh()
            if trained_by
            else drift_check(model, trainer.callbacks)
        )

    def load(self, loaders: Iterable[Callable[[], Batch]]) -> Chunks:
        """Yield a chunk for each loader's batch. Lines count from the first batch."""
        is_listed = isinstance(loaders, list)  # or else each is read from a file when it is due
        blocks: Iterable[Block] = (Block(load, 0, is_unread=is_listed) for load in loaders)
        blocks = list(blocks) if is_listed else blocks
        models, backlog = self.trainer.models, self.trainer.stats.backlog
        return load_in_order(blocks, models, thread_count(self.config), backlog=backlog)

    def start_batch(self, size: float) -> None:
        """Take note that a caller hands over so many rows at once, which may be of a new source."""
        if self._drift and size >= FEWEST_IN_A_BATCH:
            self._is_trained |= self._learning.counts.labelled >= FEWEST_IN_A_BATCH
            self._drift.restart()

    def process(self, chunk: Chunk, learn: bool) -> None:
        """Learn or predict every row, for the trainer's observers to see."""
        for _ in self.steps(chunk, learn):
            pass

    def steps(self, chunk: Chunk, learn: bool) -> Iterator[int]:
        """Do the work of `process`, with a pause after each bounded part of it."""
        if learn:
            self._predictor = None
            if chunk.batch.labels_as_tags and not self._has_warned_of_tags:
                self._has_warned_of_tags = True
                self.trainer.callbacks.warn(  # now, since the end may be days away
                    "a line like '1|a' is not learned: a word that touches the '|' is a tag; "
                    "put a space after a label"
                )
        if self._drift and (self._is_trained or (not learn and self.has_learned)):
            self._drift.add(self.trainer.model, chunk.batch, chunk.start, chunk.stop)
        (self._learning if learn else self._predicting).process(chunk.batch)
        step = self.trainer.learn if learn else self.trainer.predict
        try:
            yield from steps(step, chunk, self.bad_lines, self._on_save)
        except DataError:
            self._flush()  # the predictions before the bad line
            raise
        self._flush()
        if learn and not self._has_checked_actions:  # now, as above
            self._has_checked_actions = True
            for warning in self.trainer.model.expander.action_warnings():
                self.trainer.callbacks.warn(warning)

    def name_classes(self, words: tuple[str, ...]) -> None:
        """Give the classes these words from now on. Parsers of the old ones must be replaced."""
        if self.files:  # first, as it may refuse
            self.files.follow(self.config.replace(label_words=words))
        self.trainer.name_classes(words)
        self.config, self._predictor = self.trainer.config, None

    def _flush(self) -> None:
        if self.files:
            self.files.flush()

    def _on_save(self, path: str, line: int) -> None:
        try:
            save_on_command(self.trainer, path, self.trainer.callbacks)
        except VwliteError as error:
            self.trainer.callbacks.warn(f"a save line saves nothing: {error}")

    @property
    def has_learned(self) -> bool:
        return self._learning.counts.labelled > 0

    @property
    def predictor(self) -> Model:
        """Return the model's weights alone, as the command would load them under -t."""
        self._predictor = self._predictor or self.trainer.model.fixed()
        return self._predictor

    def save(self, path: str) -> None:
        save_snapshot(self.trainer.snapshot(self.config.predict_only_model), path)

    def is_outdated(self) -> bool:
        """Return whether -f would put the model, as it was loaded, back in place of a newer one."""
        loaded, saved = self.config.initial_regressor, self.config.final_regressor
        if self.has_learned or not (loaded and saved) or is_special(saved):
            return False
        with suppress(OSError, VwliteError):  # then there is no model to lose
            if os.path.samefile(loaded, saved):
                with open_snapshot(saved) as found:
                    own = self.trainer.model.totals
                    return any(found.totals.get(name, 0) != own.get(name, 0) for name in _LEARNED)
        return False

    def about_metrics(self) -> Iterator[str]:
        """Yield a caution, for those who read the metrics, if they are of two kinds of row."""
        if (predicted := self._predicting.counts.labelled) and not self.config.testonly:
            yield (
                f"the figures include {plural(predicted, 'labelled row')} given only to predict, "
                "so they are too good if the model had learned those already"
            )

    def finish_pass(self) -> None:
        self._predictor = None  # the end of a pass may take a step
        self.trainer.finish_pass()

    def finish(self) -> Outcome:
        """End the pass and write the files that the options name, as the command does."""
        trainer, config, skipped = self.trainer, self.config, self.bad_lines.skipped
        self.finish_pass()
        warnings, saves = [], not self.is_outdated()
        try:
            # The check also keeps a blank model from replacing -f.
            if config.testonly or self.has_learned or (saves and config.paths(MODEL_OUTPUTS)):
                counts = (self._predicting if config.testonly else self._learning).counts
                warnings = check_first_pass(trainer, counts, skipped, trainer.callbacks)
            warnings += [*(self._drift.warnings if self._drift else ()), *self.about_metrics()]
            outcome = Outcome(trainer, summarise(trainer.model, trainer.stats, skipped, warnings))
            self._flush()
            self.close()
            if not saves:
                trainer.callbacks.notice(f"{config.final_regressor} has a newer model, which stays")
            write_results(outcome, saves_model=saves)
        finally:
            with suppress(OutputError, BrokenPipeError):
                self.close()
        return outcome

    def close(self) -> None:
        if files := self.release_files():
            files.close()

    def release_files(self) -> PredictionFiles | None:
        """Stop writing to the prediction files, and return them."""
        files, self.files = self.files, None
        if files:
            self.trainer.observers.remove(files)
        return files
