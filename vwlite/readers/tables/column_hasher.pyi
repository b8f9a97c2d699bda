from vwlite.core.batch import Batch
from vwlite.options.columns import Column
from vwlite.options.config import Config
from vwlite.readers.tables.table import Piece

class ColumnHasher:
    def __init__(self, config: Config, columns: dict[int, Column], decimal_comma: bool) -> None: ...
    def hash(self, piece: Piece) -> Batch: ...
