from collections.abc import Iterator

from vwlite.core.batch import Batch
from vwlite.features.plan import FeaturePlan
from vwlite.options.config import Config

class Actions:
    def __init__(self, config: Config, plan: FeaturePlan, stored: Batch | None) -> None: ...
    def rows_of(self, batch: Batch, start: int, stop: int) -> Iterator[Batch]: ...
