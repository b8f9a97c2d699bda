from collections.abc import Iterable

from vwlite.core.buffer import Buffer
from vwlite.readers.tables.cells import Cells

def split_rows(
    text: Buffer, separator: int, quotes: bool, width: int, rows: int, positions: Iterable[int]
) -> dict[int, Cells]: ...
