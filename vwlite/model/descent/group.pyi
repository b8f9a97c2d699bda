from enum import IntEnum

from vwlite.core.buffer import Buffer
from vwlite.model.descent.columns import Columns
from vwlite.options.config import Config

class Status(IntEnum):
    RUNNING = ...
    CONVERGED = ...
    STALLED = ...

class Group:
    weights: Buffer
    bias: float
    value: float
    status: int
    nonzero_count: int
    def __init__(
        self, config: Config, columns: Columns, at: int, weights: Buffer, bias: float, status: int
    ) -> None: ...
    def run_round(self, number: int) -> bool: ...
