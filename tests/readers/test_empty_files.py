"""A first file with no rows, as Spark often writes, changes nothing about a run."""

import random
from pathlib import Path

import pandas as pd
import pytest

from tests.support import ROOT, vwlite, write

FRAME = pd.read_csv(ROOT / "data" / "visits.csv", nrows=300).drop(columns="id")
DEVICE = FRAME.columns.get_loc("device") + 1


def outcome(arguments):
    Path("p").unlink(missing_ok=True)
    result = vwlite(f"{arguments} --quiet -p p", status=None)
    return result.status, result.stderr, result.status or Path("p").read_text()


@pytest.mark.parametrize(
    ("name", "text"), [("first.csv", ""), ("first.csv", "\n"), ("first.jsonl", "")]
)
@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--label clicked", 0),
        ("-i old --categorical all", 0),
        (f"-i old --categorical {DEVICE}", 0),
        ("-i old --categorical devise", 2),
        (f"-i new --drop {DEVICE}", 0),
        ("-i new --drop devise", 2),
        ("-t -i new --drop devise", 2),
    ],
)
def test_a_table_is_judged_by_its_first_file_with_rows(name, text, flags, status):
    for model, frame in {"old": FRAME.drop(columns="device"), "new": FRAME}.items():
        frame.to_csv("d.csv", index=False)
        vwlite(f"d.csv --label clicked -f {model}")
    write(name, text)
    alone = outcome(f"d.csv {flags}")
    assert alone[0] == status
    assert outcome(f"{name} d.csv {flags}") == alone


def test_a_header_decides_where_no_file_has_rows():
    FRAME.to_csv("d.csv", index=False)
    vwlite("d.csv --label clicked -f m")
    write("empty.csv", "")
    FRAME[:0].to_csv("header.csv", index=False)
    assert "did you mean device" in vwlite("empty.csv header.csv -i m --drop devise", 2).stderr


@pytest.mark.parametrize(
    ("flags", "header", "row", "cause"),
    [("--label y", "y,x\n", "{},{}", "x are far from 0"), ("", "", "{} | {}", "name:value")],
)
def test_the_cause_of_a_poor_model_is_found_in_a_later_file(flags, header, row, cause):
    rng = random.Random(0)
    rows = (row.format(rng.gauss(3e5, 1e4), 1000 * rng.random()) + "\n" for _ in range(400))
    write("part-0", header)
    write("part-1", header + "".join(rows))
    assert cause in vwlite(f"part-0 part-1 {flags}").stderr


@pytest.mark.parametrize(
    ("flags", "text"), [("-t -i m", "1 | 1:2\n"), ("--positive yes", "_label,x\nyes,1\nno,2\n")]
)
def test_a_format_without_a_name_is_found_in_a_later_file(flags, text):
    write("d.libsvm", "1 1:2\n-1 2:1\n")
    vwlite("d.libsvm -f m")
    write("part-0", "")
    write("part-1", text)
    alone = outcome(f"part-1 {flags}")
    assert alone[0] == 0
    assert outcome(f"part-0 part-1 {flags}") == alone
