"""The test loss and the time of --auto, beside scikit-learn, LightGBM and fastText."""

import json
import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter

import numpy as np

from benchmarks import quality_peers
from benchmarks.calls import call_apart
from benchmarks.derived_inputs import lines_of
from benchmarks.files import write_if_absent
from benchmarks.quality_sets import SETS, DataSet, split
from benchmarks.timing import VWLITE, print_header, print_row, time_command

SEEDS = (0, 1, 2)
WIDE_ROWS, WIDE_COLUMNS = 5000, 5000


def vwlite(data_set: DataSet, flags: str, inputs: Path) -> tuple[float, float]:
    flags += f" --label {data_set.label}" + f" --drop {data_set.dropped}" * bool(data_set.dropped)
    seconds = time_command(f"{VWLITE} -d train.csv {flags} -f auto.model", inputs).seconds
    time_command(f"{VWLITE} -d test.csv -t -i auto.model --metrics_file auto.json", inputs)
    metrics = json.loads((inputs / "auto.json").read_text())
    return metrics["log_loss" if data_set.has_classes else "rmse"], seconds


def timed(peer: Callable[..., float], *arguments: object) -> tuple[float, float]:
    started = perf_counter()
    return peer(*arguments), perf_counter() - started


def shown(loss: float) -> str:
    return f"{loss:,.0f}" if loss >= 1000 else f"{loss:.2f}" if loss >= 1 else f"{loss:.4f}"


def measure_sets(folder: Path, inputs: Path) -> None:
    print_header(
        *("Data", "`--auto`", "Worst seed", "Target", "Seconds"),
        *("scikit-learn", "Seconds", "LightGBM or fastText", "Seconds"),
    )
    ratios = []
    for name, data_set in SETS.items():
        train, test = split(folder, data_set)
        train.to_csv(inputs / "train.csv", index=False)
        test.to_csv(inputs / "test.csv", index=False)
        runs = [vwlite(data_set, f"--auto --random_seed {seed}", inputs) for seed in SEEDS]
        losses, seconds = zip(*runs, strict=True)
        rows = quality_peers.typed(data_set, train, test)
        other = quality_peers.fast_text if data_set.text else quality_peers.light_gbm
        peers = [timed(peer, data_set, *rows) for peer in (quality_peers.scikit_learn, other)]
        ratios += [] if data_set.text else [losses[0] / peers[1][0]]
        print_row(
            *(name, shown(losses[0]), shown(max(losses)), shown(data_set.target)),
            f"{max(seconds):.1f}",
            *(cell for loss, took in peers for cell in (shown(loss), f"{took:.1f}")),
        )
    print(f"\nOn the tables, the loss is {geometric_mean(ratios):.3f} times LightGBM's.")


def write_wide_table(path: Path) -> None:
    """Write numbers, of which ten tell the label."""
    random = np.random.default_rng(0)
    values = random.normal(size=(WIDE_ROWS, WIDE_COLUMNS))
    labels = values[:, :: WIDE_COLUMNS // 10].sum(axis=1) + random.normal(size=WIDE_ROWS)
    header = ",".join(["y", *(f"x{at}" for at in range(WIDE_COLUMNS))])
    np.savetxt(path, np.column_stack([labels, values]), "%.2f", ",", header=header, comments="")


def measure_sizes(inputs: Path) -> None:
    if not (inputs / "wide.csv").exists():
        call_apart("quality", "write_wide_table", inputs / "wide.csv")
    write_if_absent(inputs / "quarter.csv", islice(lines_of(inputs / "clicks.csv"), 250_001))
    print_header("`--auto` on", "Seconds", "Peak MiB", "Held-out loss")
    for name, flags in {
        "A quarter of clicks": "--label click -d quarter.csv",
        "All 1,000,000 rows": "--label click -d clicks.csv",
        f"{WIDE_ROWS:,} rows of {WIDE_COLUMNS:,} numbers": "--label y -d wide.csv",
    }.items():
        timing = time_command(f"{VWLITE} --auto {flags} -f auto.model", inputs)
        print_row(name, f"{timing.seconds:.1f}", f"{timing.peak_mib:.0f}", f"{timing.loss:.4f}")


def measure(inputs: Path, repeats: int) -> None:
    measure_sizes(inputs)
    if folder := os.environ.get("VWLITE_DATA"):
        measure_sets(Path(folder), inputs)
    else:
        print("\nThe table of --auto needs the public data: set VWLITE_DATA; see docs/testing.md.")
