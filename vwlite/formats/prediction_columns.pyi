from collections.abc import Sequence

from vwlite.core.buffer import Buffer
from vwlite.core.predictions import Predictions
from vwlite.formats.tables.heading import Heading
from vwlite.formats.tables.rows import Rows
from vwlite.options.config import Config

def prediction_columns(config: Config) -> PredictionColumns: ...

class PredictionColumns:
    headings: tuple[Heading, ...]
    measure: str
    def __init__(
        self,
        config: Config,
        own: list[tuple[str, bool]],
        class_names: Sequence[str] = ...,
        measure: str = ...,
    ) -> None: ...
    def format(self, predictions: Predictions, start: int, stop: int) -> Rows: ...
    def expected(self, predictions: Predictions, start: int, stop: int) -> Buffer: ...
