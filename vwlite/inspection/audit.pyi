from typing import final

from vwlite.core.files import Output
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_lines import PredictionLines
from vwlite.options.config import Config
from vwlite.tasks.task import Task

@final
class Audit:
    def __init__(
        self, config: Config, task: Task, output: Output, echoes: list[PredictionLines]
    ) -> None: ...
    def learn(self, predictions: Predictions, start: int, stop: int) -> int: ...
    def predict(self, predictions: Predictions, start: int, stop: int) -> int: ...
    def raise_failure(self) -> None: ...
