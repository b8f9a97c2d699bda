"""Wildcards give each row its own interactions, whatever other rows share its block."""

import random
import string

import pytest

from tests.models import same_files
from tests.support import assert_parity, assert_same_predictions, numbers, vwlite, write
from vwlite import Workspace
from vwlite.readers.text import line_blocks

GROUPS = [*string.ascii_letters, *"0_~é", ""]
CROWDED = "1 " + " ".join(f"|{letter} x" for letter in string.ascii_letters) + "\n"


def scattered_lines(count=60):
    """Return lines with a few namespaces each, and very many between them."""
    rng = random.Random(0)
    return [
        f"{rng.choice([-1, 1])} "
        + " ".join(
            f"|{group} f{rng.randrange(3)} g:0.5"
            for group in rng.sample(GROUPS, rng.randint(1, 3)) + rng.sample("amM", 1)
        )
        + "\n"
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    "flags",
    [
        "--interactions ::::",
        "--cubic ::: -q m:",
        "--interactions :m:M: --cubic a:: --cross a,m --ignore b",
        "--cubic ::: --leave_duplicate_interactions --permutations --ngram 2",
        "--interactions :::: --invert_hash names",
    ],
)
def test_a_block_of_many_rows_gives_what_blocks_of_one_do(flags, monkeypatch):
    write("d", "".join(scattered_lines()))
    vwlite(f"{flags} -d d -c -f whole -p whole.p")
    vwlite(f"{flags} -d d -c -f cached")
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 9)
    vwlite(f"{flags} -d d -f single -p single.p")
    assert same_files("whole", "single")
    assert same_files("cached", "single")
    assert same_files("whole.p", "single.p")


def test_the_numbers_are_vws():
    assert_parity(f"--cubic ::: -q m: -d {write('d', ''.join(scattered_lines(30)))}")


def test_a_workspace_takes_such_rows_as_a_list():
    lines = scattered_lines()
    vwlite(f"--interactions :::: -d {write('d', ''.join(lines))} -f m")
    vwlite("-t -i m -d d -p p")
    with Workspace("-t -i m --quiet") as workspace:
        assert workspace.predict(lines) == pytest.approx(numbers("p")[:, 0], abs=1e-6)


@pytest.mark.parametrize("learner", ["", "--coord_descent --cd_rounds 2"])
def test_a_row_past_the_limit_is_a_bad_line(learner):
    lines = scattered_lines(10)
    write("clean", "".join(lines))
    write("d", "".join([*lines[:4], CROWDED, *lines[4:]]))
    flags = f"{learner} --interactions ::::"
    said = vwlite(f"{flags} -d d", status=1).stderr
    assert "error: d:5:" in said
    assert learner or "more than 100,000 interactions" in said
    assert vwlite(f"{flags} -d d --skip_bad_lines -f m").figure("bad lines skipped") == 1
    vwlite(f"{flags} -d clean -f clean.model")
    for model in ("m", "clean.model"):
        vwlite(f"-t -i {model} -d clean -p {model}.p")
    assert_same_predictions("m.p", "clean.model.p")
