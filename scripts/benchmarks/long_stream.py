"""What float32 sums do on a long stream: a feature that is in every example, for 100 million."""

import json
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.timing import VWLITE, print_header, print_row
from vwlite.formats.model_files import open_snapshot

CHUNK = 1_000_000
MILLIONS = (1, 20, 100)
CLICK_RATE = 0.25
# The field that sums a gradient's square or size, and that power.
SUMS = {"": ("squares", 2), "--ftrl": ("n", 2), "--coin": ("gradients", 1)}


def final_cell(flag: str, millions: int, inputs: Path) -> tuple[dict[str, float], float]:
    """The constant's cell, and the average loss."""
    chunk = inputs / "constant.vw"
    labels = np.random.default_rng(0).permutation(CHUNK) < CLICK_RATE * CHUNK
    chunk.write_text("".join(np.where(labels, "1 |\n", "-1 |\n")))
    command = f"{VWLITE} {flag} --loss_function logistic --quiet -f long.model"
    command += " --metrics_file long.json" + f" {chunk.name}" * millions
    subprocess.run(command, shell=True, cwd=inputs, check=True, stderr=subprocess.DEVNULL)
    with open_snapshot(str(inputs / "long.model")) as snapshot:
        [cells] = snapshot.cells()
        cell = dict(zip(snapshot.fields, memoryview(cells).cast("f"), strict=True))
    return cell, json.loads((inputs / "long.json").read_text())["average_loss"]


def measure(inputs: Path, repeats: int) -> None:
    print_header("Learner", "Million examples", "Stored sum / exact", "Predicted rate", "Loss")
    for flag, (field, power) in SUMS.items():
        # At the optimum, a click has a gradient of 1 - rate, and any other example one of rate.
        term = CLICK_RATE * (1 - CLICK_RATE) ** power + (1 - CLICK_RATE) * CLICK_RATE**power
        for millions in MILLIONS:
            cell, loss = final_cell(flag, millions, inputs)
            print_row(
                flag or "default",
                millions,
                f"{cell[field] / (term * millions * CHUNK):.3f}",
                f"{1 / (1 + np.exp(-cell['weight'])):.4f}",
                f"{loss:.6f}",
            )
