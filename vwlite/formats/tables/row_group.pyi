from collections.abc import Iterable
from enum import IntEnum

from vwlite.core.buffer import Buffer
from vwlite.formats.tables.rows import Rows

class PhysicalType(IntEnum):
    BOOLEAN = 0
    INT64 = 2
    FLOAT = 4
    DOUBLE = 5
    BYTE_ARRAY = 6

class ColumnChunk:
    name: str
    kind: PhysicalType
    present: Buffer
    values: Buffer
    indices: Buffer
    value_count: int
    def __init__(self, name: str, kind: PhysicalType) -> None: ...
    def clear(self) -> None: ...

class RowGroup:
    chunks: tuple[ColumnChunk, ...]
    def __init__(self, chunks: Iterable[ColumnChunk]) -> None: ...
    def size(self) -> int: ...
    def add(self, rows: Rows) -> None: ...
    def encode(self) -> None: ...
