from collections.abc import Sequence
from typing import final

from vwlite.core.buffer import Buffer

@final
class WeightTable:
    bits: int
    output_bits: int
    stride: int
    width: int
    dense: bool
    dense_bytes: int
    blank_cell: list[float]
    def __init__(
        self, bits: int, output_bits: int, stride: int, blank: Sequence[float], stays_sparse: bool
    ) -> None: ...
    def reset(self, blank: Sequence[float]) -> None: ...
    def share_index(self, other: WeightTable) -> None: ...
    def reserve(self, more_slots: int = 0) -> None: ...
    def read(self, slots: Buffer) -> Buffer: ...
    def write(self, slots: Buffer, fields: Buffer) -> None: ...

def all_finite(floats: Buffer) -> bool: ...
