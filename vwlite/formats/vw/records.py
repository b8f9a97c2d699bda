"""The weight records that end a VW model file: each a slot's number, then some of its fields."""

import os
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from vwlite.core.buffer import Buffer
from vwlite.formats.native import read_chunks
from vwlite.formats.vw.layout import saved_fields
from vwlite.model.model import Model
from vwlite.options.config import Config

CHUNK_RECORDS = 1 << 16
_NEVER_NEGATIVE = ("squares", "scale", "n", "gradients", "steepest")


def _record_type(config: Config, field_count: int) -> np.dtype[np.void]:
    slot = "<u4" if config.bit_precision <= 30 else "<u8"
    return np.dtype([("slot", slot), ("fields", "<f4", (field_count,))])


class Records:
    """Reads the records from the file's position to its end, as cells with the given fields."""

    def __init__(self, file: BinaryIO, config: Config, fields: tuple[str, ...]) -> None:
        self._file, self._start, self._stop = file, file.tell(), os.fstat(file.fileno()).st_size
        self.fields, self._saved = fields, saved_fields(config, fields)
        self._type, self._bits = _record_type(config, len(self._saved)), config.bit_precision
        self.count, left_over = divmod(self._stop - self._start, self._type.itemsize)
        self.is_whole = not left_over

    def chunks(self) -> Iterator[NDArray[np.void]]:
        step = CHUNK_RECORDS * self._type.itemsize
        for chunk in read_chunks(self._file, self._start, self._stop, step):
            yield np.frombuffer(memoryview(chunk), self._type)

    def slots(self) -> Iterator[Buffer]:
        return (Buffer(chunk["slot"].astype(np.uint32).data) for chunk in self.chunks())

    def cells(self) -> Iterator[Buffer]:
        """Yield the cells, with 0 in the fields that a record lacks."""
        for chunk in self.chunks():
            cells = np.zeros((len(chunk), len(self.fields)), np.float32)
            cells[:, self._saved] = chunk["fields"]
            yield Buffer(cells.data)

    def check(self) -> int:
        """Return the greatest slot, or raise ValueError if a record is unsound."""
        if not self.is_whole:
            raise ValueError("it ends in the middle of a weight, so it is cut short or damaged")
        return max(map(self.check_chunk, self.chunks()), default=-1)

    def check_chunk(self, chunk: NDArray[np.void]) -> int:
        if (greatest := int(chunk["slot"].max())) >> self._bits:
            raise ValueError("it is damaged: a slot lies outside the table")
        if not np.isfinite(chunk["fields"]).all():
            raise ValueError(
                "it holds a number that is not finite: it is damaged, or VW overflowed"
            )
        are_sizes = [self.fields[at] in _NEVER_NEGATIVE for at in self._saved]
        if (chunk["fields"][:, are_sizes] < 0).any():
            raise ValueError("it is damaged: a sum of sizes is negative")
        return greatest


def every_slot(bits: int) -> Iterator[Buffer]:
    """Yield all the slots of a table, in chunks as UsedSlots does."""
    first = np.arange(min(1 << bits, CHUNK_RECORDS), dtype=np.uint32)
    return (Buffer((first + np.uint32(at)).data) for at in range(0, 1 << bits, len(first)))


def pack_records(model: Model, slots: Buffer, cells: Buffer, last_class_first: bool) -> bytes:
    config, fields = model.config, model.rule.fields
    saved, numbers = saved_fields(config, fields), np.frombuffer(memoryview(slots), np.uint32)
    records = np.empty(len(numbers), _record_type(config, len(saved)))
    records["slot"] = numbers
    records["fields"] = np.frombuffer(memoryview(cells), np.float32).reshape(-1, len(fields))[
        :, saved
    ]
    if last_class_first:
        positions = numbers & np.uint32((1 << config.output_bits) - 1)
        moved = numbers - positions + (positions + 1) % config.outputs
        records["slot"] = np.where(positions < config.outputs, moved, numbers)
    return records.tobytes()
