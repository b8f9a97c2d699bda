from collections.abc import Iterable
from typing import Any

from vwlite.core.buffer import Buffer
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.keys import Keys

OPTIONAL: int
NEEDED: int
TAKES_LISTS: int
BY_VALUE: int
KEPT: int

class KeyedRows:
    size: int
    line_count: int
    lines: Buffer
    faults: list[tuple[int, int, str]]
    absent: set[int]
    def __init__(self, keys: Keys, uses: bytes) -> None: ...
    def __len__(self) -> int: ...
    def columns(self, positions: Iterable[int]) -> dict[int, Cells]: ...

class JsonRows(KeyedRows):
    def __init__(self, keys: Keys, uses: bytes, text: Buffer) -> None: ...

class DictRows(KeyedRows):
    def __init__(self, keys: Keys, uses: bytes, rows: list[Any]) -> None: ...
