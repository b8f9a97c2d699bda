"""The types of VW's Python package that programs name beside its Workspace."""

from enum import IntEnum
from typing import Any, Self


class LabelType(IntEnum):
    SIMPLE = 1
    MULTICLASS = 2
    COST_SENSITIVE = 3
    CONTEXTUAL_BANDIT = 4
    MULTILABEL = 10


class PredictionType(IntEnum):
    SCALAR = 0
    SCALARS = 1
    ACTION_SCORES = 2
    ACTION_PROBS = 3
    MULTICLASS = 4
    MULTILABELS = 5


class Example(str):
    """An Example is a line of text that remembers its last prediction. Nothing is parsed ahead."""

    prediction: Any = None

    def __new__(cls, vw: object, line: str, labelType: object = None) -> Self:
        if not isinstance(line, str):
            raise TypeError(f"an Example is made from a line of text, not {type(line).__name__}")
        return super().__new__(cls, line)

    def __getnewargs__(self) -> tuple[None, str]:  # type: ignore[override]
        return None, str(self)

    def get_prediction(self, prediction_type: object = None) -> Any:
        """Return the prediction of the last call of `learn` or `predict` that had it first."""
        return self.prediction
