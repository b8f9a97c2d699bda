"""A pattern in -d matches data, and not what vwlite has left beside it."""

import gzip
from pathlib import Path

import pytest

from tests.support import vwlite, write


@pytest.fixture(autouse=True)
def _logs(_in_empty_folder):
    Path("logs").mkdir()
    write("logs/day1", "1 | a\n")
    write("logs/day2", "2 | b\n")


@pytest.mark.parametrize(
    "flags",
    [
        "-c",
        "--cache_file logs/a",
        "-f logs/m --save_per_pass --readable_model logs/r --invert_hash logs/h --export_vw logs/v",
        "-p ./logs/p -r logs/r --metrics_file logs/j",
        "--oaa 2 --probabilities --loss_function logistic -p logs/p -r logs/r",
    ],
)
def test_a_second_run_reads_what_the_first_did(flags):
    first, second = (vwlite(f"-d 'logs/*' {flags}") for _ in range(2))
    assert second.figure("number of examples") == 2
    assert second.loss == first.loss
    assert "stale" not in second.stderr


def test_what_other_runs_left_is_passed_over():
    write("bad.vw", "1 | a\nbad | b\n")
    vwlite("-d bad.vw -f logs/other", status=1)
    vwlite("-d logs/day2 -c -f logs/m")
    write("logs/p.0123abcd.tmp", "1 | a\n")
    write("logs/c.partial", Path("logs/day2.cache").read_bytes()[:40])
    assert Path("logs/other.checkpoint").exists()
    assert vwlite("-d 'logs/*' -t -i logs/m").figure("number of examples") == 2


def test_data_is_data_whatever_its_name():
    write("logs/day3.tmp", "1 | c\n")
    assert vwlite("-d 'logs/*'").figure("number of examples") == 3


@pytest.mark.parametrize(
    "content",
    [b"1 | c\n", b"1 3:0.5\n", b"y,x\n", gzip.compress(b"1 | c\n")],
    ids=["text", "libsvm", "csv", "gzip"],
)
def test_an_output_still_cannot_overwrite_data(content):
    write("logs/day3", content)
    assert "overwrite" in vwlite("-d 'logs/*' -p logs/day3", status=2).stderr
    assert Path("logs/day3").read_bytes() == content
