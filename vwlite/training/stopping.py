"""Early stopping, and the model of the best pass so far."""

from array import array
from dataclasses import dataclass, field
from typing import BinaryIO

from vwlite.core.files import ScratchOutput
from vwlite.formats.native import read_native, write_native
from vwlite.model.snapshot import Snapshot


@dataclass
class PassLosses:
    """The holdout loss of each finished pass; None where there was nothing to measure it on."""

    losses: list[float | None] = field(default_factory=list)
    log_losses: list[float | None] = field(default_factory=list)

    def __post_init__(self) -> None:
        """They may come from a file."""
        self.losses, self.log_losses = (
            [None if loss is None else float(loss) for loss in losses]
            for losses in (self.losses, self.log_losses)
        )
        if len(self.losses) != len(self.log_losses):
            raise ValueError("the losses are of different passes")
        self._compared = 0
        self._best: tuple[float, int] | None = None

    @property
    def best_pass(self) -> int | None:
        """Counted from 0. Losses are compared as float32, as VW does, and the first best wins."""
        for at in range(self._compared, len(self.losses)):
            if (loss := self.losses[at]) is not None:
                entry = array("f", [loss])[0], at
                self._best = min(self._best or entry, entry)
        self._compared = len(self.losses)
        return self._best[1] if self._best else None

    @property
    def last_is_best(self) -> bool:
        return self.best_pass == len(self.losses) - 1

    def should_stop(self, patience: int) -> bool:
        return self.best_pass is not None and len(self.losses) - 1 - self.best_pass >= patience


class KeptModel:
    """A model set aside in a temporary file, so that it takes no memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        with ScratchOutput() as output:
            write_native(snapshot, output)
            self._file: BinaryIO = output.reopen()

    def snapshot(self) -> Snapshot:
        return read_native(self._file)

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
