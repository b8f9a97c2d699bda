from vwlite.core.batch import Batch
from vwlite.core.table import WeightTable
from vwlite.options.config import Config
from vwlite.rules.rule import Rule

class FeatureStats:
    is_exact: bool
    def __init__(
        self, config: Config, finished: WeightTable | None = None, capacity: int = ...
    ) -> None: ...
    def add(self, batch: Batch, start: int, stop: int) -> None: ...
    def strongest(
        self, rule: Rule, wanted: int
    ) -> list[tuple[bytes, float, int, float, int, bool]]: ...
