from collections.abc import Callable

from vwlite.core.batch import Batch
from vwlite.core.table import WeightTable
from vwlite.options.config import Config

class Contributions:
    def __init__(
        self,
        config: Config,
        table: WeightTable,
        title_of: Callable[[list[tuple[int, bytes]]], str],
    ) -> None: ...
    def add(self, batch: Batch) -> None: ...
    def deviations(self) -> dict[str, float]: ...
