from typing import Any

from vwlite.callbacks import ProgressRow
from vwlite.core.predictions import Predictions
from vwlite.options.config import Config

class Tally:
    state: dict[str, Any]
    shows_holdout: bool
    def __init__(self, config: Config, lifetime: dict[str, float]) -> None: ...
    def merge(self, other: dict[str, Any]) -> None: ...
    def add(
        self, predictions: Predictions, start: int, stop: int, is_training: bool
    ) -> list[ProgressRow]: ...

def progress_step(argument: str) -> tuple[bool, float]: ...
