from collections.abc import Iterable
from enum import IntEnum

from vwlite.formats.tables.rows import Rows

class PhysicalType(IntEnum):
    BOOLEAN = 0
    INT64 = 2
    FLOAT = 4
    DOUBLE = 5
    BYTE_ARRAY = 6

class ColumnChunk:
    def __init__(self, name: str, kind: PhysicalType) -> None: ...

class RowGroup:
    def __init__(self, chunks: Iterable[ColumnChunk]) -> None: ...
    def size(self) -> int: ...
    def add(self, rows: Rows) -> None: ...
