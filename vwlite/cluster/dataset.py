"""The shards of some files, and the problems that the workers found in them."""

from dataclasses import replace

from vwlite.callbacks import Callbacks, plural
from vwlite.cluster.tasks import Report
from vwlite.cluster.workers import Workers
from vwlite.core.errors import DataError
from vwlite.loader.bad_lines import MAX_SHOWN, BadLine
from vwlite.loader.input_counts import InputCounts
from vwlite.options.config import Config
from vwlite.readers.formats import format_of
from vwlite.readers.shards import Shard, count_lines, end_of_rows
from vwlite.training.input_warnings import check_first_pass
from vwlite.training.trainer import Trainer


class Dataset:
    def __init__(
        self, config: Config, shards: list[Shard], workers: Workers, callbacks: Callbacks
    ) -> None:
        self.config = config
        self._workers = workers
        self._callbacks = callbacks
        self.shards = self._between_rows(shards)
        self.skipped_lines = 0
        self._counts = InputCounts()
        self._unmatched: list[str] | None = None
        self._spellings: dict[float, str] = {}  # and a file that has each
        self._save_commands = 0
        self._line_counts: dict[Shard, int] = {}

    def _between_rows(self, shards: list[Shard]) -> list[Shard]:
        """Move each cut that falls inside a quoted CSV cell back to the start of its row."""
        config, workers = self.config, self._workers
        ends = {
            shard: workers.submit(end_of_rows, config, shard, near=near)
            for shard, near in zip(shards, workers.homes(), strict=False)
            if shard.stop < shard.file_size and format_of(config, shard.path).framing.correct_cut
        }
        moved: list[Shard] = []
        for planned in shards:
            shard = replace(planned, start=moved[-1].stop) if planned.start else planned
            if planned in ends:
                end = ends.get(shard) or workers.submit(end_of_rows, config, shard)
                shard = replace(shard, stop=workers.result(end))
            moved.append(shard)
        return [shard for shard in moved if shard.start < shard.stop or shard.is_whole_file]

    def check(self, shard: Shard, report: Report) -> None:
        if report.fatal:
            raise DataError(self._locate(shard, report.fatal))

    def note(self, shard: Shard, report: Report) -> None:
        """Warn of a report's bad lines and add up its counts, in the first pass."""
        for bad_line in report.skipped[: max(MAX_SHOWN - self.skipped_lines, 0)]:
            self._callbacks.warn(f"skipped {self._locate(shard, bad_line)}")
        self.skipped_lines += report.skipped_lines
        self._save_commands += report.save_commands
        self._note_spelling(shard, report.spelling)
        if report.tally["run"]["examples"]:
            earlier = report.unmatched if self._unmatched is None else self._unmatched
            self._unmatched = [warning for warning in earlier if warning in report.unmatched]
        if report.is_last:
            self._counts = self._counts.merge(report.input_counts)

    def check_first_pass(self, trainer: Trainer) -> list[str]:
        if self._save_commands:
            self._callbacks.warn(
                f"on a cluster, {plural(self._save_commands, 'save line')} saved nothing"
            )
        return check_first_pass(
            trainer, self._counts, self.skipped_lines, self._callbacks, self._unmatched or []
        )

    def _note_spelling(self, shard: Shard, label: float | None) -> None:
        """Check that all shards agree on -1 or 0, and on class 0 or class K."""
        if label is None or label in self._spellings:
            return
        self._spellings[label] = shard.name
        if len(self._spellings) > 1:
            places = " and ".join(f"{each:g} in {name}" for each, name in self._spellings.items())
            has_classes = self.config.task.labels.has_classes
            remedy = "raise --oaa by one" if has_classes else "use one for the negative class"
            problem = f"two labels are taken for the same class, {places}; {remedy}"
            if not self.config.testonly:
                raise DataError(problem)
            self._callbacks.warn(problem)

    def _locate(self, shard: Shard, bad_line: BadLine) -> str:
        """Format a bad line's message, counting the lines before its shard if need be."""
        earlier = {
            each for each in self.shards if each.path == shard.path and each.stop <= shard.start
        }
        uncounted = earlier - self._line_counts.keys()
        counting = {each: self._workers.submit(count_lines, each) for each in uncounted}
        self._line_counts |= {each: self._workers.result(count) for each, count in counting.items()}
        line = sum(self._line_counts[each] for each in earlier) + bad_line.line
        return f"{shard.name}:{line}:{bad_line.column}: {bad_line.problem}"
