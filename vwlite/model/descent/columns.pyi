from typing import final

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.examples import Examples
from vwlite.options.config import Config

@final
class Columns:
    row_count: int
    entry_count: int
    held_out_count: int
    total_weight: float
    least_label: float
    greatest_label: float
    last_class: int
    slots: Buffer
    def __init__(self, config: Config) -> None: ...
    def __len__(self) -> int: ...
    def count(self, examples: Examples, start: int, stop: int) -> int: ...
    def digest(self) -> int: ...
    def allocate(self) -> None: ...
    def fill(self, examples: Examples, stop: int) -> None: ...

def batch_bytes(batch: Batch) -> int: ...
