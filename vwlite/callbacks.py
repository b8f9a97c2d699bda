"""How a run speaks to whoever started it, and how it is told to stop."""

import warnings
from collections.abc import Sequence

from vwlite.core.batch import Batch
from vwlite.metrics.tally import ProgressRow
from vwlite.options.config import Config


class Interrupted(BaseException):
    """A signal has stopped the run. If it did so `at_once`, the run's state may not be whole."""

    def __init__(self, signal_number: int, at_once: bool = False) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number
        self.at_once = at_once


class Listener:
    """This one suits a library: warnings go to Python's, and the rest goes unheard."""

    stop_signal = 0  # set from a signal handler; the run stops where its state is whole
    can_wait = False  # the run has work to lose, and is watching `stop_signal`

    def check_for_stop(self) -> None:
        if self.stop_signal:
            raise Interrupted(self.stop_signal)

    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)

    def notice(self, message: str) -> None:
        """Something worth knowing that is not a problem."""

    def started(self, config: Config, sources: Sequence[str]) -> None:
        """All checks have passed, and the first example is about to be read."""

    def progressed(self, row: ProgressRow) -> None: ...

    def began_pass(self, number: int) -> None:
        """Counted from 1."""

    def began_reading(self, size: int | None, rows: int | None = None) -> None:
        """What the batches' byte counts, or their lengths, will add up to, where that is known."""

    def has_read(self, batch: Batch) -> None: ...
