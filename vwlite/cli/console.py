"""The callbacks of the command, which print on standard error."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from vwlite.callbacks import Callbacks, ProgressRow
from vwlite.cli.progress import TABLE_HEADER, closing_tables, preamble, summary_lines, table_row
from vwlite.core.batch import Batch
from vwlite.core.paths import STANDARD_OUTPUT
from vwlite.core.typing import TYPE_CHECKING
from vwlite.metrics.diagnostics import diagnostics
from vwlite.options.config import Config
from vwlite.training.results import Outcome

if TYPE_CHECKING:
    from vwlite.cli.bar import Bar


class Console(Callbacks):
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._config = Config()
        self._has_room_for_bar = not quiet and sys.stderr.isatty()
        self._bar_title = ""
        self._bar: Bar | None = None
        self._header_is_due = False

    def say(self, line: str) -> None:
        """Print a line, even when quiet. A failure to print does not stop the run."""
        with suppress(OSError):
            if self._bar:
                self._bar.meter.clear()
            print(line, file=sys.stderr, flush=True)

    def show(self, lines: Iterable[str]) -> None:
        if not self._quiet:
            for line in lines:
                self.say(line)

    def warn(self, message: str) -> None:
        self.say(f"warning: {message}")

    def notice(self, message: str) -> None:
        self.show([message])

    def on_start(self, config: Config, sources: Sequence[str]) -> None:
        self._close_bar()
        self._config, self._bar_title = config, ""
        self._has_room_for_bar = (
            not self._quiet and sys.stderr.isatty() and not _shares_terminal(config)
        )
        # The table of coordinate descent comes after its rounds, and a sweep has none.
        self._header_is_due = config.solves_in_rounds or config.sweeps
        self.show(preamble(config, sources))
        if not self._header_is_due:
            self.show([TABLE_HEADER])

    def on_progress(self, row: ProgressRow) -> None:
        if self._header_is_due:
            self._header_is_due = False
            self.show([TABLE_HEADER])
        self.show([table_row(row, self._config)])
        if self._bar:
            self._bar.meter.refresh()

    def on_pass_start(self, number: int) -> None:
        if self._config.passes > 1:
            self._bar_title = f"pass {number}/{self._config.passes}  "

    def on_read_start(self, size: int | None, rows: int | None = None) -> None:
        self._close_bar()
        if self._has_room_for_bar:
            from vwlite.cli.bar import Bar  # tqdm is slow to import

            self._bar = Bar(self._bar_title, size, rows or self._config.examples)

    def on_search_step(self, title: str, most_rows: int) -> None:
        self._bar_title = f"trying {title}  "
        self.on_read_start(None, most_rows)

    def on_batch(self, batch: Batch) -> None:
        if self._bar:
            self._bar.advance(len(batch), batch.byte_count)

    def conclude(self, outcome: Outcome) -> None:
        self._close_bar()
        self.show(summary_lines(outcome.summary))
        for warning in diagnostics(outcome.trainer.model, outcome.stats):
            self.warn(warning)
        for line in closing_tables(outcome):
            self.say(line)

    def _close_bar(self) -> None:
        if self._bar:
            self._bar.meter.close()
            self._bar = None


def _shares_terminal(config: Config) -> bool:
    """Return whether a bar would garble examples or predictions on the terminal."""
    outputs = {config.predictions, config.raw_predictions, config.predictions_table}
    # Standard output that is piped, as to `head`, is likely to end up on the terminal too.
    prints = config.audit or not outputs.isdisjoint(STANDARD_OUTPUT)
    is_typed = not config.data and not config.cache_file and os.isatty(0)
    return is_typed or "/dev/stderr" in outputs or (prints and not os.path.isfile("/dev/stdout"))
