"""A table that is written by other threads is whole, prompt, and never fails unnoticed."""

import resource
import subprocess
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.models import same_files
from tests.support import (
    COMMAND,
    capped,
    interrupt,
    on_call,
    vwlite,
    vwlite_process,
    wait_until,
    write,
)
from vwlite.core.errors import OutputError
from vwlite.core.files import Output
from vwlite.formats.tables import parquet
from vwlite.readers.text import line_blocks

ROWS = 300_000  # of several blocks


def write_lines(end=""):
    return write("d", "".join(f"{row % 7} 'r{row}| a{row % 1000}\n" for row in range(ROWS)) + end)


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet"])
def test_the_file_is_that_of_one_thread(suffix):
    run = f"-d {write_lines()} --with_columns tag --predictions_table"
    vwlite(f"{run} one.{suffix} --threads 1")
    vwlite(f"{run} three.{suffix} --threads 3")
    read = pd.read_parquet if suffix == "parquet" else pd.read_csv
    pd.testing.assert_frame_equal(read(f"one.{suffix}"), read(f"three.{suffix}"))
    assert list(read(f"three.{suffix}")["tag"]) == [f"r{row}" for row in range(ROWS)]


def test_the_rows_before_a_bad_line_are_written():
    vwlite(f"-d {write_lines('1 | a:1e99')} --threads 2 --predictions_table t.csv.gz", status=1)
    assert len(pd.read_csv("t.csv.gz")) == ROWS


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet"])
@pytest.mark.parametrize("share", [0.1, 0.999])
def test_a_failed_write_fails_the_run_and_keeps_what_was_learned(suffix, share):
    run, table = f"-d {write_lines()} --threads 2 -b 8", f"--predictions_table t.{suffix}"
    vwlite(f"{run} {table} -f whole")
    most = int(Path(f"t.{suffix}").stat().st_size * share)
    limit = capped(resource.RLIMIT_FSIZE, most)
    errors = vwlite_process(f"{run} {table} -f m", status=1, **limit).stderr
    assert errors.count(f"cannot write t.{suffix}") == 1
    assert "--resume and without --predictions_table" in errors
    vwlite(f"{run} -f m --resume")
    assert same_files("m", "whole")


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet"])
@pytest.mark.parametrize("interrupted_write", [1, 2, 3])
def test_an_interrupt_during_a_write_leaves_a_readable_start(
    suffix, interrupted_write, monkeypatch
):
    on_call(monkeypatch, Output, "write", interrupted_write, cache(interrupt))  # so only once
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1000)
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 100_000)
    run = f"-d {write_lines()} --with_columns tag --threads 1 --predictions_table t.{suffix}"
    vwlite(run, status=130)
    tags = list((pd.read_parquet if suffix == "parquet" else pd.read_csv)(f"t.{suffix}")["tag"])
    assert tags == [f"r{row}" for row in range(len(tags))]
    assert len(tags) < ROWS
    assert tags or interrupted_write == 1  # which is the header


def test_a_value_that_cannot_be_written_fails_the_run():
    for name, seconds in (("a", [1, 2]), ("b", [10**12])):  # Arrow cannot read a five-digit year
        ones = [1.0] * len(seconds)
        columns = {"y": ones, "id": pa.array(seconds, pa.timestamp("s")), "x": ones}
        pq.write_table(pa.table(columns), f"{name}.parquet")
    flags = "--label y --drop id --with_columns id --threads 2 --predictions_table t.parquet"
    assert "does not fit" in vwlite(f"a.parquet b.parquet {flags}", status=1).stderr
    assert list(pd.read_parquet("t.parquet")["id"].dt.second) == [1, 2]


@pytest.mark.parametrize("group_bytes", [1000, 1 << 30])
def test_a_row_that_parquet_would_round_leaves_a_readable_start(group_bytes, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", group_bytes)
    ids = [*range(ROWS), 2**53 + 1]
    write("d.csv", "y,a,id,b\n" + "".join(f"1,u,{each},v\n" for each in ids))
    flags = "--label y --numeric id -l 0 --with_columns all --predictions_table t.parquet"
    assert "would round" in vwlite(f"d.csv {flags}", status=1).stderr
    table = pd.read_parquet("t.parquet")
    assert 0 < len(table) < ROWS
    assert list(table["id"]) == ids[: len(table)]
    assert set(table["a"] + table["b"]) == {"uv"}


def test_a_group_that_was_not_written_is_left_out_of_the_footer(monkeypatch):
    def refuse():
        if failures:
            raise failures.pop()

    failures = [OutputError("the disk is full")]  # and then some space is freed
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1000)
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 100_000)
    on_call(monkeypatch, Output, "write", 3, refuse)
    run = f"-d {write_lines()} --with_columns tag --threads 1 --predictions_table t.parquet"
    assert "the disk is full" in vwlite(run, status=1).stderr
    assert pq.read_metadata("t.parquet").num_row_groups == 1
    tags = list(pd.read_parquet("t.parquet")["tag"])
    assert tags == [f"r{row}" for row in range(len(tags))]


def test_a_live_pipe_is_answered_before_it_sends_more():
    arguments = ["--vw_text", "--threads", "2", "--quiet", "--predictions_table", "t.csv"]
    with subprocess.Popen(COMMAND + arguments, stdin=subprocess.PIPE, bufsize=0) as process:
        for lines in (2, 3, 4):
            process.stdin.write(b"1 | a\n")
            wait_until(lambda lines=lines: line_count(Path("t.csv")) == lines)
    assert process.returncode == 0


def line_count(path):
    return path.read_text().count("\n") if path.exists() else 0
