from vwlite.core.buffer import Buffer
from vwlite.formats.tables.rows import Rows

def separated(rows: Rows, separator: int) -> Buffer: ...
