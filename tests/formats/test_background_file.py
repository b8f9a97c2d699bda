"""A failure to write a table reaches the caller, and leaves the backlog's other items alone."""

from contextlib import suppress
from functools import partial

import pytest

from vwlite.core.backlog import MOST_WAITING, Backlog
from vwlite.core.errors import OutputError
from vwlite.formats.tables.background import BackgroundFile

PARTS = 3 * MOST_WAITING


class FailingFile:
    def __init__(self, failing_step):
        self.steps, self.failing_step, self.encoded = [], failing_step, []

    def take(self, step):
        self.steps.append(step)
        if step == self.failing_step:
            raise OutputError(f"cannot {step}")
        return self

    def encode(self, rows):
        self.encoded.append(rows)
        yield rows

    def write_parts(self, parts):
        for part in parts:
            self.take(part)

    def close(self):
        self.take("close")


@pytest.mark.parametrize(
    ("failing_step", "steps"),
    [("open", ["open"]), (1, ["open", 0, 1, "close"]), ("close", ["open", *range(PARTS), "close"])],
)
def test_nothing_is_written_after_a_failure_and_an_open_file_is_closed(failing_step, steps):
    file, backlog, others = FailingFile(failing_step), Backlog(), []
    background = BackgroundFile(lambda: file.take("open"), backlog)
    for part in range(PARTS):
        backlog.add(partial(others.append, part))
        with suppress(OutputError):
            background.write(part)
    with pytest.raises(OutputError, match=f"cannot {failing_step}"):
        background.close()
    assert file.steps == steps
    assert others == list(range(PARTS))


def test_the_caller_encodes_only_while_the_backlog_is_behind():
    file, backlog = FailingFile(None), Backlog()
    background = BackgroundFile(lambda: file.take("open"), backlog)
    backlog.help()
    for part in range(MOST_WAITING):
        background.write(part)
    assert 0 not in file.encoded
    assert MOST_WAITING - 1 in file.encoded
    background.close()
    assert sorted(file.encoded) == list(range(MOST_WAITING))
    assert file.steps == ["open", *range(MOST_WAITING), "close"]
