from vwlite.core.buffer import Buffer
from vwlite.core.config import Config
from vwlite.core.predictions import Predictions

class PredictionLines:
    def __init__(self, config: Config, raw: bool = False) -> None: ...
    def format(self, predictions: Predictions, start: int, stop: int) -> Buffer: ...
