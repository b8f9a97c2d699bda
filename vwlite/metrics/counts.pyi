from typing import Any

from vwlite.core.predictions import Predictions
from vwlite.metrics.histogram import Histogram
from vwlite.options.config import Config

class Counts:
    sums: dict[str, float]
    detailed: bool
    watched_rows: int
    changed_classes: int
    overshoots: Histogram
    def __init__(self, config: Config) -> None: ...
    def add(self, predictions: Predictions, start: int, stop: int) -> None: ...
    @property
    def state(self) -> dict[str, Any]: ...
    def finish_pass(self) -> None: ...
    def merge(self, state: dict[str, Any]) -> None: ...

class ScoreCounts(Counts):
    labels: Histogram
    negatives: Histogram
    positives: Histogram
    residuals: Histogram

class ClassCounts(Counts):
    has_log_loss: bool
    def table(self) -> list[list[float]]: ...
