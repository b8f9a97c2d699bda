from collections.abc import Iterable, Iterator

from vwlite.core.buffer import Buffer
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.table import Layout

STRAY_QUOTE_PROBLEM: str

class Records:
    size: int
    line_count: int
    lines: Buffer
    faults: list[tuple[int, int, str]]
    def __init__(
        self, text: Buffer, layout: Layout, is_last: bool, lines_before: int = 0
    ) -> None: ...
    def __len__(self) -> int: ...
    def extend(self, others: list[Records]) -> None: ...
    def count_of(self, byte: int) -> int: ...
    def columns(self, positions: Iterable[int], rows: int) -> dict[int, Cells]: ...

def split_unchecked(
    lines: bytes, separator: str, is_aligned: bool = ...
) -> Iterator[tuple[list[bytes], int]]: ...
