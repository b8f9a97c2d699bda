"""The loop over the rows of a chunk, which every front end shares."""

import os
from collections.abc import Callable, Iterator

from vwlite.core.batch import SAVE_COMMAND
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.loader.chunks import Chunk

# A step, such as Trainer.learn, deals with the first rows of a chunk and returns the next one.
Step = Callable[[Chunk, BadLinePolicy], int]
OnSave = Callable[[str, int], None]  # takes the PATH of a line `save_PATH`, or "", and the line


def steps(
    step: Step, chunk: Chunk, bad_lines: BadLinePolicy, on_save: OnSave | None = None
) -> Iterator[int]:
    """Work through a chunk, and yield the row reached after each step and each `save` line."""
    batch, row, stop, _, has_save_lines = chunk
    while row < stop:
        next_save = batch.find(SAVE_COMMAND, row, stop) if has_save_lines else stop
        while row < next_save:
            row = step(chunk.rows(row, next_save), bad_lines)
            yield row
        if row < stop:
            if on_save:
                facts = batch.describe(row)
                on_save(os.fsdecode(facts["tag"][len("save_") :]), facts["line"])
            row += 1
            yield row


def train_rows(
    step: Step, chunk: Chunk, bad_lines: BadLinePolicy, on_save: OnSave | None = None
) -> None:
    for _ in steps(step, chunk, bad_lines, on_save):
        pass
