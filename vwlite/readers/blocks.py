"""What a reader yields: blocks, each a part of the input that any thread can turn into a batch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.core.typing import NamedTuple


class Block(NamedTuple):
    load: Callable[[], Batch]
    source: int | None  # its rows' lines count from the block's start; None if already placed
    is_unread: bool = False  # it is only a place in a file, so many can wait


class BrokenInput(DataError):
    """Input cannot be read past some point. The code that counts lines adds where that is."""

    def __init__(self, source: int, problem: str) -> None:
        super().__init__(problem)
        self.source = source


class DamagedCache(DataError):
    pass


class Reader(ABC):
    names: list[str]  # of the sources, for messages
    settings: dict[str, object]  # all that shape the batches; a cache must agree with them
    layout: dict[str, object] | None = None  # of a table, once its start has been read

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """Yield all of the input, in order. This may wait, as on a pipe."""
