from vwlite.core.buffer import Buffer
from vwlite.core.predictions import Predictions
from vwlite.options.config import Config

class PredictionLines:
    def __init__(self, config: Config, raw: bool = False) -> None: ...
    def format(self, predictions: Predictions, start: int, stop: int) -> Buffer: ...
