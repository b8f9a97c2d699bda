from vwlite.core.batch import Batch
from vwlite.core.columns import Column
from vwlite.core.config import Config
from vwlite.readers.tables.table import Piece

class ColumnHasher:
    def __init__(self, config: Config, columns: dict[int, Column], decimal_comma: bool) -> None: ...
    def hash(self, piece: Piece) -> Batch: ...
