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


@pytest.mark.parametrize("odd", ["|b x |a y", "|a x y", "|a x |b y z", "|a x |b y |a z", "|"])
@pytest.mark.parametrize("at", [0, 10, 20])
def test_one_odd_row_among_like_ones_is_noticed(odd, at):
    lines = [f"{row % 3} |a x{row % 4} |b y{row % 5}\n" for row in range(20)]
    lines.insert(at, f"1 {odd}\n")
    assert_parity(f"--ftrl -q ab -d {write('d', ''.join(lines))}")


@pytest.mark.parametrize("flags", FLAGS)
def test_the_numbers_are_vws(flags):
    write_regular_lines(0)
    assert_parity(f"--ftrl {flags} -d d")
