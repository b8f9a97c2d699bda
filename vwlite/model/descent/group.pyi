from enum import IntEnum
from typing import final

from vwlite.core.buffer import Buffer
from vwlite.model.descent.objective import Objective
from vwlite.options.config import Config

class Status(IntEnum):
    RUNNING = ...
    CONVERGED = ...
    STALLED = ...

@final
class Group:
    weights: Buffer
    bias: float
    value: float
    status: int
    nonzero_count: int
    def __init__(
        self, config: Config, objective: Objective, weights: Buffer, bias: float, status: int
    ) -> None: ...
    def run_round(self, number: int) -> bool: ...
