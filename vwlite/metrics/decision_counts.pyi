from typing import Any

from vwlite.metrics.counts import Counts
from vwlite.options.config import Config

TOP_COUNTS: tuple[int, ...]

class LogCounts(Counts):
    log: dict[str, Any]

class ListCounts(Counts):
    def __init__(self, config: Config, totals: int, rows: int) -> None: ...
    def table(self) -> list[list[float]]: ...

class CostCounts(ListCounts):
    def __init__(self, config: Config) -> None: ...

class LabelSetCounts(ListCounts):
    def __init__(self, config: Config) -> None: ...
