"""Rows with the same spans share one list of the pairs to multiply."""

import random

import pytest

from tests.models import same_files
from tests.support import assert_parity, vwlite, write
from vwlite.readers.text import line_blocks


def write_regular_lines(seed):
    """Write runs of lines of one shape, some of which lose a feature to a value of 0."""
    rng = random.Random(seed)
    lines = []
    for _ in range(12):
        shape = [(group, rng.randint(1, 2)) for group in rng.sample("abcde", rng.randint(1, 5))]
        for _ in range(rng.randint(1, 8)):
            segments = (
                f"|{group}"
                + "".join(
                    f" f{rng.randrange(5)}:{rng.choice([0, *[1, 0.5, -2] * 9])}"
                    for _ in range(count)
                )
                for group, count in shape
            )
            lines.append(f"{rng.choice([-1, 1])} {' '.join(segments)}\n")
    write("d", "".join(lines))


FLAGS = [
    "-q ::",
    "-q ab -q aa --noconstant",
    "-q :: --permutations --leave_duplicate_interactions",
    "-q a: --ignore_linear a --ignore b",
]


@pytest.mark.parametrize("flags", FLAGS)
@pytest.mark.parametrize("seed", range(3))
def test_the_model_is_that_of_one_row_at_a_time(seed, flags, monkeypatch):
    write_regular_lines(seed)
    vwlite(f"{flags} -d d -f whole")
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 9)
    vwlite(f"{flags} -d d -f single")
    assert same_files("whole", "single")


@pytest.mark.parametrize("flags", FLAGS)
def test_the_numbers_are_vws(flags):
    write_regular_lines(0)
    assert_parity(f"--ftrl {flags} -d d")
