from enum import IntEnum

from vwlite.core.buffer import Buffer
from vwlite.formats.tables.rows import Rows

class PhysicalType(IntEnum):
    BOOLEAN = 0
    INT64 = 2
    FLOAT = 4
    DOUBLE = 5
    BYTE_ARRAY = 6

class PlainPage:
    name: str
    kind: PhysicalType
    present: Buffer
    values: Buffer
    def __init__(self, name: str, kind: PhysicalType) -> None: ...
    def clear(self) -> None: ...

def add_rows(pages: list[PlainPage], rows: Rows) -> None: ...
