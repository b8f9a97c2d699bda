"""The warning about a poor model names its cause, and --auto."""

import random
from datetime import date, timedelta

import pytest

from tests.support import vwlite, write


def dated(rng):
    day = date(2000, 1, 1) + timedelta(days=rng.randrange(9000))
    return f"{20 + (day.weekday() > 3)},{day}"


CASES = {
    "--standardize_label": ("d.csv", lambda rng: f"{rng.gauss(3e5, 1e4)},{rng.random()}"),
    "(--date x)": ("d.csv", dated),
    "(--char_ngrams x)": (
        "d.csv --text x",
        lambda rng: f"{rng.randrange(2)},{''.join(rng.choices('的一是在有人这中大为', k=9))}",
    ),
    "name:value": ("d.vw", lambda rng: f"{rng.randrange(2)} | {rng.random()} {rng.random()}"),
    "importances of 1e+05": (
        "d.vw --loss_function logistic",
        lambda rng: f"{rng.choice([-1, 1])} 1e5 | a{rng.randrange(9)}",
    ),
    "(--weigh_holdout)": (
        "d.vw --loss_function logistic --classweight 1:20 --passes 3",
        lambda rng: f"{rng.choice([-1, 1])} | a{rng.randrange(9)}",
    ),
    "(-b 20)": ("d.vw -b 4", lambda rng: f"{rng.randrange(2)} | {rng.randrange(2**20)}:1"),
}


@pytest.mark.parametrize("cause", CASES)
def test_the_cause_is_named(cause):
    (arguments, make_row), rng = CASES[cause], random.Random(0)
    name = arguments.split()[0]
    is_table = name.endswith("csv")
    write(name, "y,x\n" * is_table + "".join(make_row(rng) + "\n" for _ in range(400)))
    said = vwlite(f"{arguments} {'--label y' * is_table} --quiet").stderr
    [warning] = [line for line in said.splitlines() if "loses to a constant" in line]
    assert cause in warning
    assert "--auto" in warning


def test_a_search_that_gains_nothing_says_so():
    rng = random.Random(0)
    write("d.vw", "".join(CASES["name:value"][1](rng) + "\n" for _ in range(400)))
    said = vwlite("d.vw --auto --quiet").stderr
    assert "no better than a constant" in said
    assert "name:value" in said


@pytest.mark.parametrize(
    "flags", ["--classweight 1:20 --validation d.vw --auto", "--coord_descent --holdout_period 2"]
)
def test_weights_are_not_blamed_where_they_are_no_cause(flags):
    rng = random.Random(0)
    write(
        "d.vw", "".join(f"{rng.choice([-1, 1])} 1e4 | a{rng.randrange(99)}\n" for _ in range(400))
    )
    said = vwlite(f"d.vw --loss_function logistic {flags} --quiet").stderr
    assert "a constant prediction" in said
    assert "weigh_holdout" not in said
    assert "importances" not in said
