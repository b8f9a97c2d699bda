"""What CSV, Parquet and data frames have in common, once they are open."""

from collections.abc import Callable, Iterator, Mapping
from importlib.util import find_spec
from typing import NamedTuple, Protocol

from vwlite.core.buffer import Buffer
from vwlite.core.errors import UsageError
from vwlite.readers.tables.cells import Cells

SAMPLE_ROWS = 10_000

Wanted = Mapping[int, bool]  # for a column's position, whether it is to be read as numbers


class Piece(NamedTuple):
    """Consecutive rows, column by column."""

    cells: dict[int, Cells]  # by the column's position
    lines: Buffer  # uint32: where each row is in the piece, from 1
    faults: list[tuple[int, int, str]]  # line, column and problem, of rows that have no cells
    line_count: int
    byte_count: int


class Table(Protocol):
    name: str  # for messages
    header: list[str] | None
    width: int  # 0 if the input is empty
    title_lines: int  # above the header

    def stores_numbers(self, position: int) -> bool | None:
        """None if the format does not say."""

    def sample(self, wanted: Wanted) -> Piece:
        """The first rows, which `pieces` still gives."""

    def pieces(self, wanted: Wanted) -> Iterator[Callable[[], Piece]]:
        """Every row, in pieces that any thread can load."""


def require_pyarrow() -> None:
    """Now, although a CSV file may not call for it until its last block."""
    if find_spec("pyarrow") is None:
        raise UsageError(
            'tables need pyarrow; install it with pip install ".[tables]" in the checkout'
        )
