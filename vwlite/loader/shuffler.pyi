from collections.abc import Callable, Iterator

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer

class Shuffler:
    def __init__(
        self, seed: int, pile_bytes: int, spill: Callable[[Buffer], Callable[[int, int], Buffer]]
    ) -> None: ...
    def add(self, batch: Batch, start: int, stop: int, until_held_out: bool) -> int: ...
    def blocks(self) -> Iterator[Buffer]: ...
