"""A checkpoint is an ordinary model that also says where its run stood."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

from vwlite.core.files import remove_if_present
from vwlite.formats.model_files import open_snapshot, save_snapshot
from vwlite.training.stopping import KeptModel
from vwlite.training.trainee import Trainee


@dataclass
class Position:
    """How far a run has got, and what it has been given on the way."""

    rows: int = 0  # of the pass under way, bad ones included
    first_pass_rows: int = 0
    digest: int = 0  # of the first pass's rows
    skipped_rows: int = 0  # those of them that took no place at the gate
    line: int = 0  # the last one that was learned
    replayable: bool = True  # unlike a stream, the input can be read again
    output_sizes: dict[str, int] = field(default_factory=dict)


class Checkpoints:
    def __init__(self, path: str) -> None:
        self.path = path
        self._best_path = f"{path}.best"
        self._saved_best: KeptModel | None = None

    def save(self, trainee: Trainee, run: dict[str, Any]) -> None:
        # The best pass goes first: after a crash between the two, the run reaches it again.
        if trainee.best and trainee.best is not self._saved_best:
            save_snapshot(trainee.best.snapshot(), self._best_path)
            self._saved_best = trainee.best
        run = run | {"trainee": trainee.run_state(), "has_best": trainee.best is not None}
        save_snapshot(replace(trainee.snapshot(), run=run), self.path)

    def restore(self, trainee: Trainee, run: dict[str, Any]) -> None:
        trainee.restore_run_state(run["trainee"])
        if run["has_best"]:
            with open_snapshot(self._best_path) as snapshot:
                trainee.best = self._saved_best = KeptModel(snapshot)

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def remove(self) -> None:
        remove_if_present(self.path)
        remove_if_present(self._best_path)
