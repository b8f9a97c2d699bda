from vwlite.core.examples import Examples
from vwlite.core.predictions import Predictions
from vwlite.core.table import Places
from vwlite.options.config import Config
from vwlite.rules.rule import Rule

class Learner:
    learns: bool
    is_fixed: bool
    least_label: float
    greatest_label: float
    last_class: int
    run_state: list[float]
    def __init__(self, config: Config, rule: Rule) -> None: ...
    def restore_run_state(self, state: list[float]) -> None: ...
    def prepare(self, examples: Examples) -> Predictions: ...
    def borrow(
        self, spare: Predictions, like: Predictions, own: Places | None
    ) -> Places | None: ...
    def make_cells(self, predictions: Predictions) -> None: ...
    def run(self, predictions: Predictions, start: int, stop: int) -> int: ...
