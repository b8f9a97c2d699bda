from types import SimpleNamespace

from vwlite.core.buffer import Buffer
from vwlite.core.examples import Examples
from vwlite.core.predictions import Predictions
from vwlite.rules.rule import Rule

class Task:
    can_learn: bool
    is_fixed: bool
    least_label: float
    greatest_label: float
    last_class: int
    counters: Buffer
    score_range: tuple[float, float]
    run_state: list[float]
    def __init__(self, config: SimpleNamespace, rule: Rule) -> None: ...
    def restore_run_state(self, state: list[float]) -> None: ...
    def prepare(self, examples: Examples, looks_up: bool = ...) -> Predictions: ...
    def look_up(self, predictions: Predictions) -> None: ...
    def learn(self, predictions: Predictions, start: int, stop: int) -> int: ...
    def predict(self, predictions: Predictions, start: int, stop: int) -> int: ...
