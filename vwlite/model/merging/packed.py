"""A model's state in two arrays, which can be computed with and sent to another process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vwlite.core.buffer import Buffer
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot

Slots = NDArray[np.uint32]  # ascending
Cells = NDArray[np.float32]  # a row for each slot
Doubles = NDArray[np.float64]

CHUNK_SLOTS = 1 << 16


@dataclass(frozen=True)
class Packed:
    rest: Snapshot  # with no slots of its own
    slots: Slots
    cells: Cells

    @classmethod
    def of(cls, model: Model) -> "Packed":
        snapshot = model.snapshot()
        slots = np.frombuffer(_joined(snapshot.slots()), np.uint32)
        cells = np.frombuffer(_joined(snapshot.cells()), np.float32)
        rest = snapshot._replace(slot_count=0, slots=tuple, cells=tuple)
        return cls(rest, slots, cells.reshape(len(slots), len(snapshot.fields)))

    def snapshot(self) -> Snapshot:
        return self.rest._replace(
            slot_count=len(self.slots),
            slots=lambda: _chunks(self.slots),
            cells=lambda: _chunks(self.cells),
        )

    def spread(self, slots: Slots) -> Cells:
        """Return the cells of some slots, among which are all of its own."""
        cells = np.tile(np.array(self.rest.blank, np.float32), (len(slots), 1))
        cells[np.searchsorted(slots, self.slots)] = self.cells
        return cells

    def __sizeof__(self) -> int:
        return self.slots.nbytes + self.cells.nbytes


def union(first: Slots, second: Slots) -> Slots:
    both = np.sort(np.concatenate([first, second]), kind="stable")  # which only merges two runs
    return np.concatenate([both[:1], both[1:][both[1:] != both[:-1]]])


def differ(first: Cells, second: Cells) -> NDArray[np.bool_]:
    """Compare rows by their bits, since a rule may keep a whole number in a field."""
    return np.asarray((first.view(np.uint32) != second.view(np.uint32)).any(axis=1))


def as_buffer(array: Slots | Cells) -> Buffer:
    return Buffer(np.ravel(array).data)


def _joined(chunks: Iterable[Buffer]) -> memoryview:
    whole = Buffer()
    for chunk in chunks:
        whole.add(chunk)
    return memoryview(whole)


def _chunks(array: Slots | Cells) -> Iterator[Buffer]:
    for start in range(0, len(array), CHUNK_SLOTS):
        yield as_buffer(array[start : start + CHUNK_SLOTS])
