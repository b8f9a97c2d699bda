"""All that a model consists of, apart from how it is stored. Model files read into it and write
from it, a chunk of slots at a time, so neither needs a second copy of the table."""

from collections.abc import Callable, Iterable, Iterator

from vwlite.core.buffer import Buffer
from vwlite.core.typing import Any, NamedTuple


class Snapshot(NamedTuple):
    settings: dict[str, Any]
    predict_only: bool  # the cells are bare weights, and there are no scalars
    fields: tuple[str, ...]  # of a cell
    slot_count: int
    slots: Callable[[], Iterable[Buffer]]  # chunks of uint32
    cells: Callable[[], Iterable[Buffer]]  # matching chunks of float32
    blank: list[float]  # the cell of every other slot
    label_range: tuple[float, float]
    totals: dict[str, float]  # over every run that trained it
    notices: list[str]  # for whoever loads it
    last_class: int = -1
    counters: tuple[int, ...] = ()  # the task's own, as a bandit has
    scalars: bytes = b""
    open_batch: bytes = b""
    run: dict[str, Any] | None = None  # in a checkpoint: where the run stood

    def chunks(self) -> Iterator[tuple[Buffer, Buffer]]:
        return zip(self.slots(), self.cells(), strict=True)
