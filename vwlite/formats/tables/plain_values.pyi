from enum import IntEnum

from vwlite.core.buffer import Buffer
from vwlite.formats.tables.rows import Rows

class PhysicalType(IntEnum):
    BOOLEAN = 0
    INT64 = 2
    FLOAT = 4
    DOUBLE = 5
    BYTE_ARRAY = 6

def plain_values(rows: Rows, column: int, kind: int) -> tuple[Buffer, Buffer]: ...
