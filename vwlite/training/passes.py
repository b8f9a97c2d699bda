"""The one loop over passes, for streams, clusters and data in memory."""

from collections.abc import Callable

from vwlite.callbacks import Callbacks
from vwlite.training.outputs import save_pass
from vwlite.training.trainer import Trainable
from vwlite.training.validation import Validation


def run_passes(
    trainable: Trainable,
    run_pass: Callable[[], None],
    callbacks: Callbacks,
    validation: Validation | None = None,
    after_pass: Callable[[], None] = lambda: None,
) -> None:
    """Call `run_pass`, which trains on every row once, until training should stop."""
    config = trainable.config
    while not trainable.is_finished:
        callbacks.on_pass_start(trainable.passes_done + 1)
        run_pass()
        trainable.finish_pass(validation)
        after_pass()
        loss = trainable.leader.stats.passes.losses[-1]
        if loss is not None and (config.validation or config.cluster):  # else the table shows it
            kind = "validation" if config.validation else "holdout"
            callbacks.notice(f"pass {trainable.passes_done}: {kind} loss = {loss:.6f}")
        save_pass(trainable.leader)
