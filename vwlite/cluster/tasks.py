"""What a worker does with a shard, and what it reports."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vwlite.callbacks import Callbacks, ProgressRow
from vwlite.core.errors import DataError
from vwlite.loader.bad_lines import BadLine, BadLineError, BadLinePolicy
from vwlite.loader.chunks import Chunk
from vwlite.loader.data_loader import DataLoader
from vwlite.loader.input_counts import InputCounts
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.model.merging.delta import ModelDelta, delta_of
from vwlite.model.merging.packed import Packed
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.blocks import BrokenInput
from vwlite.readers.shards import Shard, open_shard
from vwlite.training.prediction_files import PredictionText
from vwlite.training.rows import train_rows
from vwlite.training.trainer import Trainer


class ShardCursor:
    """Reads one pass over a shard, and can pause after any row."""

    def __init__(self, config: Config, shard: Shard, last_class: int, holds_out_all: bool) -> None:
        self.labels = LabelPreprocessor(config, last_class, holds_out_all)
        # Each pass reads the shard anew, and the cluster's slots are what runs side by side.
        alone = config.replace(data=(), passes=1, threads=config.threads or 1)
        loader = DataLoader(alone, open_shard(config, shard), self.labels, Callbacks())
        self.rows = 0  # yielded so far
        self.lines = 0  # read so far, which can be more
        self.is_finished = False
        self._chunks = loader.read_pass()  # the model changes at each pause
        self._held: Chunk | None = None

    def until(self, row: int | None) -> Iterator[Chunk]:
        """Yield the rows before `row`, or all that are left."""
        while chunk := self._held or self._next_chunk():
            batch, start, stop, *_ = chunk
            end = stop if row is None else min(stop, start + row - self.rows)
            self._held = chunk.rows(end, stop) if end < stop else None
            self.rows += end - start
            if start < end:
                yield Chunk.of(batch).rows(start, end)
            if self._held:
                return
        self.is_finished = True

    def _next_chunk(self) -> Chunk | None:
        if chunk := next(self._chunks, None):
            self.lines += chunk.batch.line_count
        return chunk


class Bookmark:
    """Keeps a paused cursor on its worker.

    It only saves time. A copy is empty, and a task that gets one reads from the shard's start.
    """

    def __init__(self) -> None:
        self._cursor: ShardCursor | None = None

    def keep(self, cursor: ShardCursor) -> None:
        self._cursor = None if cursor.is_finished else cursor

    def take(self, row: int) -> ShardCursor | None:
        """Return the cursor, unless it is already past that row."""
        cursor, self._cursor = self._cursor, None
        return cursor if cursor and cursor.rows <= row else None

    def __reduce__(self) -> tuple[object, ...]:
        return Bookmark, ()


class Assignment(NamedTuple):
    config: Config
    shard: Shard
    last_class: int  # of the model that the run began with
    start: int = 0  # rows of the shard
    stop: int | None = None
    holds_out_all: bool = False


@dataclass
class Report(Callbacks):
    tally: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, Any] = field(default_factory=dict)
    last_row: ProgressRow | None = None
    predictions: dict[str, bytearray] = field(default_factory=dict)  # by option
    unmatched: list[str] = field(default_factory=list)  # the expander's warnings
    fatal: BadLine | None = None
    skipped: list[BadLine] = field(default_factory=list)  # the first few
    skipped_lines: int = 0
    save_commands: int = 0
    is_last: bool = False  # of its shard
    input_counts: InputCounts = field(default_factory=InputCounts)  # of the shard so far
    spelling: float | None = None  # the label that stood for the negative, or the last, class

    def on_progress(self, row: ProgressRow) -> None:
        self.last_row = row

    def on_save(self, path: str, line: int) -> None:
        self.save_commands += 1

    def __sizeof__(self) -> int:
        return sum(map(len, self.predictions.values()))


def learn(assignment: Assignment, base: Packed, bookmark: Bookmark) -> tuple[Report, ModelDelta]:
    model = Model.restore(base.snapshot(), assignment.config, fixed=False)
    report = _work(model, assignment, bookmark)
    return report, delta_of(model, base, report.tally["lifetime"])


def score(assignment: Assignment, base: Packed) -> Report:
    config = assignment.config.replace(testonly=True)
    is_fixed = base.rest.predict_only or not config.explorer.needs_state
    model = Model.restore(base.snapshot(), config, fixed=is_fixed)
    return _work(model, assignment, Bookmark())


def hold(model: Packed) -> Packed:
    return model


def _work(model: Model, assignment: Assignment, bookmark: Bookmark) -> Report:
    config, shard, last_class, start, stop, holds_out_all = assignment
    model.totals = {}  # the driver has those of the past
    text = PredictionText(config)
    report = Report(predictions=text.unwritten)
    trainer = Trainer(model, report)
    trainer.observers.append(text)
    cursor = bookmark.take(start) or ShardCursor(config, shard, last_class, holds_out_all)
    bad_lines = BadLinePolicy(config.skip_bad_lines, report=report.skipped.append)
    try:
        for _ in cursor.until(start):
            pass
        for chunk in cursor.until(stop):
            train_rows(trainer.learn, chunk, bad_lines, report.on_save)
        bookmark.keep(cursor)
    except BadLineError as error:  # the driver knows how many lines lie before the shard
        report.fatal = error.bad_line
    except DataError as error:
        if not isinstance(error.__cause__, BrokenInput):
            raise
        report.fatal = BadLine(0, cursor.lines + 1, 1, str(error.__cause__))
    report.tally, report.metrics = trainer.stats.tally.state, trainer.stats.metrics.state
    report.unmatched = list(model.expander.warnings())
    report.skipped_lines, report.is_last = bad_lines.skipped, cursor.is_finished
    report.input_counts, report.spelling = cursor.labels.counts, cursor.labels.spelling
    return report
