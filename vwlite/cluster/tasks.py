"""What a worker does with a shard, and what it reports."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vwlite.callbacks import Callbacks, ProgressRow
from vwlite.cluster.cursor import Bookmark, ShardCursor
from vwlite.core.errors import DataError
from vwlite.loader.bad_lines import BadLine, BadLineError, BadLinePolicy
from vwlite.loader.input_counts import InputCounts
from vwlite.model.merging.delta import ModelDelta, delta_of
from vwlite.model.merging.packed import Packed
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.blocks import BrokenInput
from vwlite.readers.shards import Shard
from vwlite.training.prediction_files import PredictionText
from vwlite.training.rows import train_rows
from vwlite.training.trainer import Trainer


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
    model = Model.restore(base.snapshot(), assignment.config.replace(testonly=True), fixed=True)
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
