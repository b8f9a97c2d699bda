from collections.abc import Sequence

from vwlite.core.batch import Batch
from vwlite.options.columns import Column
from vwlite.readers.settings import ParserSettings
from vwlite.readers.tables.conventions import Conventions
from vwlite.readers.tables.table import TableChunk

class ColumnHasher:
    def __init__(
        self,
        settings: ParserSettings,
        columns: dict[int, Column],
        conventions: Conventions,
        kept: Sequence[int] = ...,
    ) -> None: ...
    def hash(self, chunk: TableChunk) -> Batch: ...
