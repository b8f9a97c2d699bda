from enum import IntEnum

from vwlite.core.buffer import Buffer
from vwlite.formats.tables.dictionary import Dictionary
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
    size: int
    def __init__(self, name: str, kind: PhysicalType) -> None: ...
    def clear(self) -> None: ...
    def encode(self, dictionary: Dictionary) -> tuple[Buffer, int, Buffer | None]: ...

def add_rows(chunks: list[ColumnChunk], rows: Rows) -> None: ...
