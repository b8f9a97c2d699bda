"""A *block* is a piece of input that any thread can turn into a batch, whenever it gets to it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from vwlite.core.batch import Batch
from vwlite.core.errors import DataError


class Block(NamedTuple):
    load: Callable[[], Batch]
    source: int | None  # its rows' lines count from the block's start; None if already placed
    is_unread: bool = False  # it is only a place in a file, so many can wait


class BrokenInput(DataError):
    """Input that cannot be read past some point. Whoever counts the lines says where that is."""

    def __init__(self, source: int, problem: str) -> None:
        super().__init__(problem)
        self.source = source


class Reader(Protocol):
    """The input of a run, in one format."""

    names: list[str]  # of the sources, for messages
    settings: dict[str, Any]  # every one that shapes the batches; a cache must agree
    layout: dict[str, Any] | None  # what its start said about the rest, once that has been read

    def blocks(self) -> Iterator[Block]:
        """All of the input, in order. This may wait, as on a pipe."""
