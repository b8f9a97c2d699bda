"""How a run reports to whoever started it, and how it is told to stop."""

import warnings
from collections.abc import Sequence

from vwlite.core.batch import Batch
from vwlite.core.typing import NamedTuple
from vwlite.options.config import Config


class ProgressRow(NamedTuple):
    """A row of VW's progress table: the totals so far, and the latest example."""

    average_loss: float | None
    recent_loss: float | None
    held_out: bool  # the losses are of the holdout set
    examples: int
    weight: float
    label: float | None
    prediction: float
    probability: float | None
    features: int
    cells: tuple[str, str, int] | None = None  # those last columns, if the task has its own


class Interrupted(BaseException):
    """A signal has stopped the run. If it did so `at_once`, an update may be half done."""

    def __init__(self, signal_number: int, at_once: bool = False) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number
        self.at_once = at_once


class Callbacks:
    """The base class issues Python warnings, and ignores all other events."""

    stop_signal = 0  # set by a signal handler; the run stops at a consistent state
    can_wait = False  # the run has work to lose, and is watching `stop_signal`

    def check_for_stop(self) -> None:
        if self.stop_signal:
            raise Interrupted(self.stop_signal)

    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)

    def notice(self, message: str) -> None:
        """Report something that is worth knowing and is not a problem."""

    def on_start(self, config: Config, sources: Sequence[str]) -> None:
        """Report that all checks have passed, and that reading is about to begin."""

    def on_pass_start(self, number: int) -> None:
        """Report the start of a pass, counted from 1."""

    def on_read_start(self, size: int | None, rows: int | None = None) -> None:
        """Report how many bytes or rows the coming batches hold, where that is known."""

    def on_search_step(self, title: str, most_rows: int) -> None:
        """Report that a search goes on to some fits, whose batches may come from any thread."""

    def on_batch(self, batch: Batch) -> None: ...

    def on_progress(self, row: ProgressRow) -> None: ...


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def list_names(names: list[str], most: int = 12, longest: int | None = 60) -> str:
    listed = ", ".join(name[:longest] for name in names[:most])
    return f"{listed} and {len(names) - most} more" if len(names) > most else listed


def printable(text: object) -> str:
    """Return the text with control characters and undecodable bytes as escapes."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))
