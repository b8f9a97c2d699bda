"""The listener that prints, on standard error."""

import sys
from collections.abc import Iterable, Sequence

from vwlite.cli.progress import TABLE_HEADER, preamble, table_row
from vwlite.core.config import Config
from vwlite.training.listener import Listener
from vwlite.training.tally import ProgressRow


class Console(Listener):
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._config = Config()
        self._header_is_due = False

    def say(self, line: str) -> None:
        """Even when quiet."""
        print(line, file=sys.stderr, flush=True)

    def show(self, lines: Iterable[str]) -> None:
        if not self._quiet:
            for line in lines:
                self.say(line)

    def warn(self, message: str) -> None:
        self.say(f"warning: {message}")

    def notice(self, message: str) -> None:
        self.show([message])

    def started(self, config: Config, sources: Sequence[str]) -> None:
        self._config = config
        self._header_is_due = config.solves_in_rounds  # whose table comes after the rounds
        self.show([*preamble(config, sources), *[TABLE_HEADER] * (not self._header_is_due)])

    def progressed(self, row: ProgressRow) -> None:
        if self._header_is_due:
            self._header_is_due = False
            self.show([TABLE_HEADER])
        self.show([table_row(row, self._config)])
