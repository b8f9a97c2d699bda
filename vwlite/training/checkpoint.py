"""A checkpoint is an ordinary model that also says where its run stood."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from operator import index
from typing import Any

from vwlite.core.batch import Batch
from vwlite.core.errors import DataError, ModelError, VwliteError
from vwlite.core.files import Output, remove_if_present
from vwlite.formats.model_files import open_snapshot, save_snapshot
from vwlite.training.feed import Feed
from vwlite.training.stopping import KeptModel
from vwlite.training.trainee import Trainee


@dataclass
class Position:
    """How far a run has got, and what it has been given on the way."""

    rows: int = 0  # of the pass under way, bad ones included
    first_pass_rows: int = 0
    digest: int = 0  # of those
    skipped_lines: int = 0
    line: int = 0  # the last one that was learned
    rereadable: bool = True  # unlike a stream, the input can be read again
    cached: bool = False  # or all of it is in --cache_file
    output_sizes: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        counts = self.rows, self.first_pass_rows, self.digest, self.skipped_lines, self.line
        if any(not 0 <= index(each) < 2**64 for each in (*counts, *self.output_sizes.values())):
            raise ValueError("a count is out of range")


class Checkpoints:
    def __init__(self, path: str, trainee: Trainee, resumed: dict[str, Any] | None) -> None:
        self._path = path
        self._best_path = f"{path}.best"
        self._trainee = trainee
        self._saved_best: KeptModel | None = None
        self._unsaved_rows = 0
        self.position = Position()
        if resumed:
            self._restore(resumed)

    def _restore(self, run: dict[str, Any]) -> None:
        try:
            self.position, has_best = Position(**run["position"]), run["has_best"]
            self._trainee.restore_run_state(run["trainee"])
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
            raise ModelError(
                f"cannot resume: {self._path} does not say where its run stood; "
                "start from it with -i"
            ) from None
        if has_best:
            with open_snapshot(self._best_path) as snapshot:
                self._trainee.best = self._saved_best = KeptModel(snapshot)

    @property
    def rows_until_due(self) -> int:
        return (self._trainee.config.checkpoint_every or 2**63) - self._unsaved_rows

    def advance(self, batch: Batch, start: int, stop: int) -> None:
        """Take note of rows that have been dealt with."""
        if start == stop:
            return
        position = self.position
        position.rows += stop - start
        position.line = batch.describe(stop - 1)["line"]
        self._unsaved_rows += stop - start
        if not self._trainee.passes_done:
            position.first_pass_rows = position.rows
            position.digest = batch.fingerprint(start, stop, position.digest)

    def save(self, feed: Feed, outputs: Mapping[str, Output]) -> None:
        position, trainee = self.position, self._trainee
        for option, output in outputs.items():
            output.flush(to_disk=True)
            position.output_sizes[option] = output.size
        position.skipped_lines = feed.counts.skipped_lines
        position.rereadable, position.cached = feed.is_rereadable, feed.is_in_cache_file
        feed.keep_partial_cache()
        # The best pass goes first: after a crash between the two, the run reaches it again.
        if trainee.best and trainee.best is not self._saved_best:
            save_snapshot(trainee.best.snapshot(), self._best_path)
            self._saved_best = trainee.best
        run = {
            "position": asdict(position),
            "trainee": trainee.run_state(),
            "has_best": trainee.best is not None,
        }
        save_snapshot(replace(trainee.snapshot(), run=run), self._path)
        self._unsaved_rows = 0

    def salvage(self, error: BaseException, feed: Feed, outputs: Mapping[str, Output]) -> None:
        """Keep what has been learned, and add to the error how to go on from there."""
        if not self._trainee.tally.state["labelled"]:
            return
        try:
            self.save(feed, outputs)
        except VwliteError as failure:
            error.add_note(f"No checkpoint was written: {failure}")
            return
        advice = "run the same command with --resume"
        if self.position.rereadable or self.position.cached:
            advice = f"repair the input and {advice}" if isinstance(error, DataError) else advice
        elif needs_cache_file(self._trainee):
            advice = f"start from it with -i ({STREAM_NEEDS_CACHE})"
        else:
            advice += f", giving it the input after line {self.position.line}"
        error.add_note(f"The work so far is in {self._path}. To go on, {advice}.")

    def remove(self) -> None:
        remove_if_present(self._path)
        remove_if_present(self._best_path)


STREAM_NEEDS_CACHE = (
    "a stream that is shuffled, or has several passes, resumes only with --cache_file"
)


def needs_cache_file(trainee: Trainee) -> bool:
    config = trainee.config
    return (config.passes > 1 or config.shuffle) and not config.cache_file
