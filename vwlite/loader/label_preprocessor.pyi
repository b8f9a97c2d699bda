from vwlite.core.batch import Batch
from vwlite.options.config import Config

class Gate:
    training: bool
    holds_out_all: bool
    has_spelling: bool
    spelling: float
    labelled: int
    position: int
    unusable_labels: int
    classless: int
    with_base: int
    unweighed_labels: list[int]
    is_closed: bool
    def __init__(self, config: Config, last_class: int = -1) -> None: ...
    def admit(self, batch: Batch, start: int = 0) -> int: ...
