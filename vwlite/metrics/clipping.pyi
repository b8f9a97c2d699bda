from typing import Any

from vwlite.core.predictions import Predictions
from vwlite.metrics.histogram import Histogram
from vwlite.options.config import Config

class Clipping:
    predictions: int
    changed_classes: int
    overshoots: Histogram
    def __init__(self, config: Config) -> None: ...
    def add(self, predictions: Predictions, start: int, stop: int) -> None: ...
    @property
    def state(self) -> dict[str, Any]: ...
    def merge(self, state: dict[str, Any]) -> None: ...
