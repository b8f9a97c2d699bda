"""Handing a batch's rows to a student, with its bad lines and `save` lines each in their turn."""

import os
from collections.abc import Callable
from typing import Any

from vwlite.core.batch import Batch, Role
from vwlite.training.trainer import OnFault, Student

OnSave = Callable[[str, int], None]  # the PATH of `save_PATH`, empty for `save`; and the line


def teach(
    student: Student,
    batch: Batch,
    prepared: Any,
    start: int,
    stop: int,
    on_fault: OnFault,
    on_save: OnSave,
) -> None:
    while start < stop:
        end = batch.next_event(start, stop)
        if end == start:
            end += 1  # the student's observers see this row too, so that -p stays aligned
            facts = batch.describe(start)
            if facts["role"] == Role.SAVE_COMMAND:
                on_save(os.fsdecode(facts["tag"][len("save_") :]), facts["line"])
            else:
                on_fault(batch, start, facts["fault"])
        student.learn(prepared, start, end, on_fault)
        start = end
