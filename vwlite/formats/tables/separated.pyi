from vwlite.core.buffer import Buffer
from vwlite.formats.tables.rows import Rows

def separated(rows: Rows, start: int, stop: int, separator: int) -> Buffer: ...
