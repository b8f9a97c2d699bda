from collections.abc import Iterable

from vwlite.core.files import Output
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_lines import PredictionLines
from vwlite.options.config import Config
from vwlite.tasks.task import Learner

class Audit:
    def __init__(
        self, config: Config, output: Output, echoes: Iterable[PredictionLines]
    ) -> None: ...
    def run(self, learner: Learner, predictions: Predictions, start: int, stop: int) -> int: ...
