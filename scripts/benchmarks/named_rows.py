"""A table's model: its predictions as a table, and its rows as dicts and as JSON."""

import json
import os
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import vwlite
from benchmarks.derived_inputs import CSV_ROLES
from benchmarks.serving import FLAGS, daemon, microseconds_a_line, pipelined_rate
from benchmarks.timing import VWLITE, print_header, print_row, time_command

MOST_TABLE_RATIO, MOST_MICROSECONDS, LEAST_RATE = 1.5, 30, 200_000
ROWS, COPIES = 5000, 40
TABLES = ["t.csv", "t.csv.gz", "t.csv.zst", "t.parquet"]


def measure_tables(
    data: Path, training: str, outputs: list[str], folder: Path, repeats: int
) -> None:
    run = f"{VWLITE} -d {shlex.quote(str(data))} --quiet"
    time_command(f"{run} {training} {FLAGS} -f model", folder)
    print_header(f"--predictions_table, {data.name}", "seconds", "over -p", "required")
    for output in outputs:
        pairs = [
            [
                time_command(f"{run} -t -i model {flags}", folder).seconds
                for flags in (f"--predictions_table {output}", "-p lines")
            ]
            for _ in range(3 * repeats)
        ]
        seconds, ratio = median(own for own, _ in pairs), median(own / p for own, p in pairs)
        verdict = f"{MOST_TABLE_RATIO}{' MISSED' * (ratio > MOST_TABLE_RATIO)}"
        print_row(output, f"{seconds:.2f}", f"{ratio:.2f}", verdict)


def measure_rows(data: Path, roles: str, folder: Path, repeats: int) -> None:
    model = folder / "model"
    vwlite.Workspace(f"{FLAGS} {roles}", data=data, examples=100_000, f=model).finish()
    rows = pd.read_csv(data, nrows=ROWS).to_dict("records")
    text = "".join(json.dumps(row) + "\n" for row in rows).encode() * COPIES
    with daemon(f"-t -i {shlex.quote(str(model))} --quiet") as port:
        rate = median(pipelined_rate(port, text) for _ in range(repeats))
    has_targets = "avazu" in data.name
    daemon_cell = f"{rate:,.0f}{' MISSED' * (has_targets and rate < LEAST_RATE)}"
    print_row(data.name, *call_cells(model, rows, repeats, has_targets), daemon_cell)
    numpy_rows = [
        {name: np.array(value)[()] if type(value) is int else value for name, value in row.items()}
        for row in rows
    ]
    print_row("with numpy's integers", *call_cells(model, numpy_rows, repeats, has_targets), "")


def call_cells(model: Path, rows: list[dict], repeats: int, has_target: bool) -> Iterator[str]:
    workspace = vwlite.Workspace(i=model)
    for call in (workspace.predict, workspace.predict_table, workspace.learn):
        took = median(microseconds_a_line(call, rows, len(rows)) for _ in range(repeats))
        yield f"{took:.1f}{' MISSED' * (has_target and took > MOST_MICROSECONDS)}"


def measure(inputs: Path, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        kept = ["", " --with_columns click,C0", " --with_columns all"]
        outputs = [*(table + each for each in kept for table in TABLES), "t.csv.bz2", "t.csv.xz"]
        measure_tables(inputs / "clicks.csv", CSV_ROLES, outputs, folder := Path(name), repeats)
        outputs = [f"{table} --top_classes {count}" for count in (3, 10) for table in TABLES]
        measure_tables(inputs / "intents.vw", "--oaa 77", outputs, folder, repeats)
        print_header("µs a dict", "predict", "predict_table", "learn", "daemon, rows a second")
        measure_rows(inputs / "clicks.csv", CSV_ROLES, folder, repeats)
        if public := os.environ.get("VWLITE_DATA"):
            roles = "--label click --drop id --categorical all"
            measure_rows(Path(public) / "avazu.csv.gz", roles, folder, repeats)
