"""Where a run stands in its input and its outputs."""

from operator import index

from vwlite.core.batch import Batch
from vwlite.core.typing import Any, Self
from vwlite.readers.fingerprint import fingerprint


class Position:
    """Records how far a run has got, and identifies its input so far. A checkpoint stores `vars`.

    It is no dataclass, because that module takes a tenth of a small job's time to import.
    """

    def __init__(self) -> None:
        self.rows = 0  # of the pass under way, bad ones included
        self.first_pass_rows = 0
        self.digest = 0  # of those
        self.skipped_lines = 0
        self.input_rows = 0  # taken from the input; under --shuffle, that is ahead of the learning
        self.line = 0  # the last before the next row, since a table's row may have several
        self.is_trained = False  # and the model is the best pass's, which may not be the last
        self.rereadable = True  # unlike a stream, the input can be read again
        self.cached = False  # or all of it is in --cache_file
        self.opening: list[int] = []  # the fingerprints of a stream's first rows
        self.layout: dict[str, Any] | None = None  # of a stream, whose rest has no header
        self.output_sizes: dict[str, int] = {}
        self.unwritten: dict[str, str] = {}  # what they lack, in hexadecimal

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> Self:
        self = cls()
        if not stored.keys() <= vars(self).keys():
            raise ValueError("a field is unknown")
        vars(self).update(stored)
        counts = [self.rows, self.first_pass_rows, self.digest, self.skipped_lines, self.line]
        counts += [self.input_rows, *self.opening, *self.output_sizes.values()]
        if any(not 0 <= index(each) < 2**64 for each in counts):
            raise ValueError("a count is out of range")
        self.input_rows = max(self.input_rows, self.first_pass_rows)
        for text in self.unwritten.values():
            bytes.fromhex(text)
        return self

    def add_to_digest(self, batch: Batch, start: int, stop: int) -> None:
        self.digest = fingerprint(batch, start, stop, self.digest)

    @property
    def is_in_stream(self) -> bool:
        """Return whether the rows so far cannot be read again."""
        return not (self.rereadable or self.cached)
