from vwlite.core.batch import Batch
from vwlite.loader.input_counts import InputCounts
from vwlite.options.config import Config

class LabelPreprocessor:
    position: int
    counts: InputCounts
    spelling: float | None
    is_at_limit: bool
    def __init__(
        self, config: Config, last_class: int = -1, holds_out_all: bool = False
    ) -> None: ...
    def process(self, batch: Batch, start: int = 0) -> int: ...

def class_factors(config: Config, zero_is_negative: bool) -> dict[int, float]: ...
