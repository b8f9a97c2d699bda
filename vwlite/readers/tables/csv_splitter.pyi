from collections.abc import Iterable, Iterator
from typing import final

from vwlite.core.buffer import Buffer
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.table import Layout

STRAY_QUOTE_PROBLEM: str

@final
class Records:
    size: int
    text: Buffer
    line_count: int
    lines: Buffer
    faults: list[tuple[int, int, str]]
    def __init__(
        self, text: Buffer, layout: Layout, is_last: bool, lines_above_rows: int = 0
    ) -> None: ...

def split_columns(
    text: Buffer, layout: Layout, rows: int, positions: Iterable[int]
) -> dict[int, Cells]: ...
def split_unchecked(lines: bytes, separator: int) -> Iterator[tuple[list[bytes], int]]: ...
