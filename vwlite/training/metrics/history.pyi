from typing import Any

from vwlite.core.predictions import Predictions
from vwlite.training.metrics.histogram import Histogram

class LearningCurve:
    def add(self, predictions: Predictions, start: int, stop: int) -> None: ...
    @property
    def state(self) -> list[dict[str, float]]: ...
    def absorb(self, state: list[dict[str, float]]) -> None: ...

class LabelOrder:
    labels: Histogram
    examples: int
    rises: int
    falls: int
    def add(self, predictions: Predictions, start: int, stop: int) -> None: ...
    @property
    def state(self) -> dict[str, Any]: ...
    def absorb(self, state: dict[str, Any]) -> None: ...
