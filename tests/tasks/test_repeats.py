"""A slot that comes several times in an example is learned once for each visit, in order."""

import random

import numpy as np
import pytest
from safetensors.numpy import load_file

from tests.models import ONLINE_LEARNERS, flag, same_files
from tests.support import assert_parity, numbers, vwlite, write
from vwlite.readers.text import line_blocks


def mixed_lines(labels, extremes=0.0):
    """Return lines of any length, with no repeats, a few or many, and some of importance 0."""
    rng = random.Random(0)

    def line():
        size, words = rng.randint(1, 70), rng.choice([3, 40, 3000, 3000])
        scale = 1e19 if rng.random() < extremes else 0.1
        features = (
            f"w{rng.randrange(words)}:{rng.uniform(-1, 2) * scale:.3g}" for _ in range(size)
        )
        return f"{rng.choice(labels)} {rng.choice([1, 1, 1, 2, 0])} | {' '.join(features)}\n"

    return [line() for _ in range(150)]


TASKS = [("", [-1, 1]), ("--oaa 3", [1, 2, 3]), ("--oaa 17", range(1, 18))]


@pytest.mark.parametrize(("task", "labels"), TASKS)
@pytest.mark.parametrize("learner", ["", "--ftrl", "--pistol", "--coin", "--l1 1e-4"])
def test_the_numbers_are_vws(learner, task, labels):
    lines = [line for line in mixed_lines(labels) if " 0 |" not in line]
    scores = "--scores" * bool(task)
    assert_parity(
        f"{learner} {task} {scores} --loss_function logistic -d {write('d', ''.join(lines))}"
    )


@pytest.mark.parametrize(("task", "labels"), TASKS)
@pytest.mark.parametrize("learner", ONLINE_LEARNERS)
def test_overflows_and_neighbours_leave_no_trace(learner, task, labels, monkeypatch):
    lines = mixed_lines(labels, extremes=0.1)
    lines[1::10] = [
        line.replace(" 1 |", " 1e30 |").replace("\n", " w1:1e30\n") for line in lines[1::10]
    ]
    flags = f"{flag(learner)} {task} --loss_function logistic -b 22"
    vwlite(f"{flags} -d {write('d', ''.join(lines))} --skip_bad_lines -f whole -p p")
    refused = np.isnan(numbers("p")[:, 0])
    assert refused.any()
    kept = [line for line, left_out in zip(lines, refused, strict=True) if not left_out]
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 9)  # so no example follows another in a batch
    vwlite(f"{flags} -d {write('kept', ''.join(kept))} -f single")
    assert same_files("whole", "single")
    assert np.isfinite(load_file("whole")["cells"]).all()
