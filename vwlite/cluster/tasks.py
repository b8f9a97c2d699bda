"""What a worker does with a shard, and what it reports."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from vwlite.callbacks import Listener
from vwlite.cluster.cursor import Bookmark, Reading
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.core.faults import describe_fault
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_lines import PredictionLines
from vwlite.loader.label_preprocessor import Gate
from vwlite.metrics.tally import ProgressRow
from vwlite.model.merging.delta import Change, change_of
from vwlite.model.merging.packed import Packed
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.blocks import BrokenInput
from vwlite.readers.shards import Shard
from vwlite.training.input_warnings import SHOWN_BAD_LINES, InputCounts
from vwlite.training.outputs import PREDICTION_OUTPUTS
from vwlite.training.teaching import teach
from vwlite.training.trainer import Trainee

GATE_COUNTS = ("position", "unusable_labels", "classless", "with_base")


@dataclass(frozen=True)
class Assignment:
    config: Config
    shard: Shard
    last_class: int  # of the model that the run began with
    start: int = 0  # rows of the shard
    stop: int | None = None
    holds_out_all: bool = False


class BadLine(NamedTuple):
    line: int  # within the shard
    column: int
    problem: str


@dataclass
class Report:
    tally: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, Any] = field(default_factory=dict)
    last_row: ProgressRow | None = None
    predictions: dict[str, bytearray] = field(default_factory=dict)  # by option
    unmatched: list[str] = field(default_factory=list)  # the expander's warnings
    fatal: BadLine | None = None
    skipped: list[BadLine] = field(default_factory=list)  # the first few
    skipped_lines: int = 0
    save_commands: int = 0
    is_last: bool = False  # of its shard; only then are the next two of the whole shard
    input_counts: InputCounts = field(default_factory=InputCounts)
    gate_counts: dict[str, int] = field(default_factory=dict)
    spelling: float | None = None  # the label that stood for the negative, or the last, class

    def __sizeof__(self) -> int:
        return sum(map(len, self.predictions.values()))


def learn(assignment: Assignment, base: Packed, bookmark: Bookmark) -> tuple[Report, Change]:
    stint = _Stint(Model.restore(base.snapshot(), assignment.config, fixed=False), assignment)
    report = stint.work(bookmark)
    return report, change_of(stint.trainee.model, base, report.tally["lifetime"])


def score(assignment: Assignment, base: Packed) -> Report:
    model = Model.restore(base.snapshot(), replace(assignment.config, testonly=True), fixed=True)
    return _Stint(model, assignment).work(Bookmark())


def hold(model: Packed) -> Packed:
    return model


class _Stint(Listener):
    """One model's way through the rows of an assignment."""

    def __init__(self, model: Model, assignment: Assignment) -> None:
        self._assignment = assignment
        self._config = config = assignment.config
        self._report = Report()
        model.totals = {}  # the driver has those of the past
        self.trainee = Trainee(model, self)
        for option in PREDICTION_OUTPUTS:
            if getattr(config, option) is not None:
                lines = _Lines(PredictionLines(config, raw=option == "raw_predictions"))
                self._report.predictions[option] = lines.text
                self.trainee.observers.append(lines)

    def work(self, bookmark: Bookmark) -> Report:
        assignment, report = self._assignment, self._report
        reading = bookmark.take(assignment.start) or self._open()
        try:
            for _ in reading.until(assignment.start):
                pass
            for batch, start, stop in reading.until(assignment.stop):
                prepared = self.trainee.prepare(batch)
                teach(self.trainee, batch, prepared, start, stop, self._on_fault, self._on_save)
            bookmark.keep(reading)
        except DataError as error:  # the driver knows how many lines lie before the shard
            if isinstance(error.__cause__, BrokenInput):
                report.fatal = BadLine(reading.lines + 1, 1, str(error.__cause__))
            elif not report.fatal:
                raise
        gate = reading.feed.gate
        report.tally, report.metrics = self.trainee.tally.state, self.trainee.metrics.state
        report.unmatched = list(self.trainee.model.expander.warnings())
        report.is_last, report.input_counts = reading.is_finished, reading.feed.counts
        report.gate_counts = {name: getattr(gate, name) for name in GATE_COUNTS}
        report.spelling = gate.spelling if gate.has_spelling else None
        return report

    def progressed(self, row: ProgressRow) -> None:
        self._report.last_row = row

    def _open(self) -> Reading:
        gate = Gate(self._config, self._assignment.last_class)
        gate.holds_out_all = self._assignment.holds_out_all
        return Reading(self._config, self._assignment.shard, gate)

    def _on_save(self, path: str, line: int) -> None:
        self._report.save_commands += 1

    def _on_fault(self, batch: Batch, row: int, fault: int) -> None:
        report = self._report
        report.skipped_lines += 1
        if report.skipped_lines > SHOWN_BAD_LINES:
            return
        facts = batch.describe(row)
        bad_line = BadLine(facts["line"], facts["column"], describe_fault(batch, row, fault))
        if not self._config.skip_bad_lines:
            report.fatal = bad_line
            raise DataError(bad_line.problem)
        report.skipped.append(bad_line)


class _Lines:
    def __init__(self, lines: PredictionLines) -> None:
        self.text = bytearray()
        self._lines = lines

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        self.text.extend(memoryview(self._lines.format(predictions, start, stop)))
