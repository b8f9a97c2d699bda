from collections.abc import Sequence
from typing import Any

from vwlite.core.buffer import Buffer
from vwlite.core.table import WeightTable
from vwlite.options.config import Config
from vwlite.rules.losses import Loss

class Rule:
    table: WeightTable
    loss: Loss
    fields: tuple[str, ...]
    has_bias: bool
    keeps_weights: bool
    learns_in_place: bool
    scalars: Buffer
    open_batch: Buffer
    def __init__(
        self,
        config: Config,
        fields: Sequence[str] = ...,
        stride: int = ...,
        blank: tuple[float, ...] = ...,
        scalars: tuple[float, ...] = ...,
    ) -> None: ...
    @staticmethod
    def defaults(config: Config) -> dict[str, Any]: ...
    def finish_pass(self) -> None: ...
    def adopt_weights(self) -> str | None: ...
    def apply_deferred(self, earlier: Rule) -> None: ...
    def biases(self) -> list[float]: ...
    def weights(self, slots: Buffer, cells: Buffer) -> Buffer: ...
