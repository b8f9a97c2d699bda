"""A failure on the thread that writes a table reaches the caller, who never waits for ever."""

from contextlib import suppress

import pytest

from vwlite.core.errors import OutputError
from vwlite.formats.tables.background import MOST_WAITING, BackgroundFile

PARTS = 3 * MOST_WAITING


class FailingFile:
    def __init__(self, failing_step):
        self.steps, self.failing_step = [], failing_step

    def take(self, step):
        self.steps.append(step)
        if step == self.failing_step:
            raise OutputError(f"cannot {step}")
        return self

    write = take

    def close(self):
        self.take("close")


@pytest.mark.parametrize(
    ("failing_step", "steps"),
    [("open", ["open"]), (1, ["open", 0, 1, "close"]), ("close", ["open", *range(PARTS), "close"])],
)
def test_nothing_is_written_after_a_failure_and_an_open_file_is_closed(failing_step, steps):
    file = FailingFile(failing_step)
    background = BackgroundFile(lambda: file.take("open"))
    for part in range(PARTS):
        with suppress(OutputError):
            background.write(part)
    with pytest.raises(OutputError, match=f"cannot {failing_step}"):
        background.close()
    assert file.steps == steps
