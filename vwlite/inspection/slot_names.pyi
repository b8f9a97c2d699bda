from typing import final

from vwlite.core.batch import Batch
from vwlite.options.config import Config

@final
class SlotNames:
    def __init__(self, config: Config) -> None: ...
    def add(self, batch: Batch, start: int, stop: int) -> None: ...
