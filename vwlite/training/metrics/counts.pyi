from typing import Any

from vwlite.core.config import Config
from vwlite.core.predictions import Predictions
from vwlite.training.metrics.clipping import Clipping
from vwlite.training.metrics.histogram import Histogram

class Counts:
    sums: dict[str, float]
    detailed: bool
    clipping: Clipping
    def __init__(self, config: Config) -> None: ...
    def add(self, predictions: Predictions, start: int, stop: int) -> None: ...

class ScalarCounts(Counts):
    labels: Histogram
    negatives: Histogram
    positives: Histogram
    residuals: Histogram
    classifies: bool
    @property
    def state(self) -> dict[str, Any]: ...
    def absorb(self, state: dict[str, Any]) -> None: ...

class ClassCounts(Counts):
    has_log_loss: bool
    def table(self) -> list[list[float]]: ...
    @property
    def state(self) -> dict[str, Any]: ...
    def absorb(self, state: dict[str, Any]) -> None: ...
