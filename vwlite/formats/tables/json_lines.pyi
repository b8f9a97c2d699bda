from vwlite.core.buffer import Buffer
from vwlite.formats.tables.rows import Rows

def json_lines(rows: Rows, start: int, stop: int) -> Buffer: ...
