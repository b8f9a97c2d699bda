from typing import Any, NamedTuple

from vwlite.core.predictions import Predictions
from vwlite.options.config import Config

class ProgressRow(NamedTuple):
    average_loss: float | None
    recent_loss: float | None
    held_out: bool
    examples: int
    weight: float
    label: float | None
    prediction: float
    probability: float | None
    features: int

class Tally:
    state: dict[str, Any]
    shows_holdout: bool
    is_query: bool
    def __init__(self, config: Config, lifetime: dict[str, float]) -> None: ...
    def finish_pass(self) -> tuple[float | None, float | None]: ...
    def add_held_out(self, predictions: Predictions, start: int, stop: int) -> None: ...
    def add(self, predictions: Predictions, start: int, stop: int) -> list[ProgressRow]: ...

def progress_step(argument: str) -> tuple[bool, float]: ...
