"""The handling of a row that cannot be read or learned: it stops the work or is skipped."""

from collections.abc import Callable, Sequence

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.core.typing import NamedTuple

MAX_SHOWN = 10


class BadLine(NamedTuple):
    source: int
    line: int
    column: int
    problem: str

    def locate(self, names: Sequence[str]) -> str:
        """Return `FILE:LINE:COLUMN: problem`, given the names of the sources."""
        return f"{names[self.source]}:{self.line}:{self.column}: {self.problem}"


class BadLineError(DataError):
    """A bad line has stopped the work. It changed nothing, and the rows before it are done."""

    bad_line: BadLine
    row: int  # in its batch
    fault: int


class BadLinePolicy:
    """Raises BadLineError at a bad line or, if it `skips`, counts it and reports the first few."""

    def __init__(
        self,
        skips: bool,
        describe: Callable[[BadLine], str] = lambda bad_line: bad_line.problem,
        report: Callable[[BadLine], None] = lambda _: None,
        max_shown: float = MAX_SHOWN,
    ) -> None:
        self.skips = skips
        self.skipped = 0
        self._describe = describe
        self._report = report
        self._max_shown = max_shown

    @classmethod
    def warning(
        cls, skips: bool, describe: Callable[[BadLine], str], callbacks: Callbacks
    ) -> "BadLinePolicy":
        return cls(skips, describe, lambda line: callbacks.warn(f"skipped {describe(line)}"))

    def for_later_passes(self) -> "BadLinePolicy":
        """Return a policy that does not count or report the same lines again."""
        return BadLinePolicy(self.skips, self._describe, max_shown=0)

    def handle(self, batch: Batch, row: int, fault: int = 0) -> None:
        if self.skips and self.skipped >= self._max_shown:
            self.skipped += 1
            return
        facts = batch.describe(row)
        fault = fault or facts["fault"]  # the one that the parser found
        from vwlite.core.faults import describe_fault  # most runs need not import it

        problem = describe_fault(batch, row, fault)
        bad_line = BadLine(facts["source"], facts["line"], facts["column"], problem)
        if not self.skips:
            error = BadLineError(self._describe(bad_line))
            error.bad_line, error.row, error.fault = bad_line, row, fault
            raise error
        self.skipped += 1
        self._report(bad_line)
