"""Twelve ftrl settings on clicks: one sweep, against twelve runs of VW."""

from itertools import product
from pathlib import Path
from statistics import median

from benchmarks.timing import (
    VW,
    VWLITE,
    print_header,
    print_row,
    read_into_page_cache,
    time_command,
)

FLAGS = "--ftrl --loss_function logistic -b 22 -d clicks.vw"
ALPHAS, PENALTIES = ("0.02", "0.05", "0.15", "0.5"), ("0", "0.3", "1")
REQUIRED = 12


def measure(inputs: Path, repeats: int) -> None:
    read_into_page_cache(inputs / "clicks.vw")
    grid = f"--sweep ftrl_alpha={','.join(ALPHAS)} --sweep l1={','.join(PENALTIES)}"
    theirs, ours = [], []
    for at, (alpha, l1) in enumerate(product(ALPHAS, PENALTIES)):
        theirs.append(time_command(f"{VW} {FLAGS} --ftrl_alpha {alpha} --l1 {l1}", inputs))
        if at % 4 == 1:  # spread among VW's runs, so that both meet the same noise
            ours.append(time_command(f"{VWLITE} {FLAGS} {grid}", inputs))
    total, sweep = sum(run.seconds for run in theirs), median(run.seconds for run in ours)
    print_header("12 runs of VW, s", "One sweep, s", "Ratio", "Required", "VW's best loss", "Ours")
    print_row(
        f"{total:.1f}",
        f"{sweep:.2f}",
        f"{total / sweep:.1f}" + " SHORT" * (total / sweep < REQUIRED),
        REQUIRED,
        f"{min(run.loss for run in theirs):.6f}",
        f"{ours[0].loss:.6f}",
    )
