from vwlite.formats.prediction_values import PredictionValues
from vwlite.options.config import Config

def action_values(config: Config, are_scores: bool = False) -> PredictionValues: ...
