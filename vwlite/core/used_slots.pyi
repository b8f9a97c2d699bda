from collections.abc import Iterator
from typing import final

from vwlite.core.buffer import Buffer
from vwlite.core.table import WeightTable

@final
class UsedSlots:
    def __init__(self, table: WeightTable) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Buffer]: ...
