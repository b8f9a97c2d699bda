"""Held-out loss after one pass of --tune, beside the best of VW's four learners in hindsight."""

import os
from pathlib import Path
from statistics import geometric_mean

from xopen import xopen

from benchmarks.timing import VW, VWLITE, print_header, print_row, time_command

# The loss, the training file and the test file. Without one, the last fifth is the test.
SETS = {
    "Criteo": ("logistic", "criteo.vw.gz", "criteo_test.vw.gz"),
    "Avazu": ("logistic", "avazu.vw.gz", "avazu_test.vw.gz"),
    "Adult (a9a)": ("logistic", "a9a.vw.gz", "a9a_test.vw.gz"),
    "SMS spam": ("logistic", "sms_spam.vw.gz", None),
    "RCV1, small": ("logistic", "rcv1_small.dat.gz", "rcv1_small_test.dat.gz"),
    "White wine": ("squared", "winequality-white.vw.gz", None),
    "Bike sharing": ("squared", "bike_hour.vw.gz", None),
    "MovieLens": ("squared", "movielens.vw.gz", None),
}
VW_LEARNERS = ("", "--ftrl", "--pistol", "--coin")


def split(data: Path, train: str, test: str | None, inputs: Path) -> None:
    lines = xopen(data / train, "rb").readlines()
    cut = len(lines) if test else len(lines) * 4 // 5
    (inputs / "train.vw").write_bytes(b"".join(lines[:cut]))
    (inputs / "test.vw").write_bytes(
        xopen(data / test, "rb").read() if test else b"".join(lines[cut:])
    )


def held_out_loss(program: str, flags: str, loss: str, inputs: Path) -> float:
    time_command(f"{program} {flags} --loss_function {loss} -d train.vw -f tuned.model", inputs)
    return time_command(
        f"{program} -t -i tuned.model --loss_function {loss} -d test.vw", inputs
    ).loss


def measure(inputs: Path, repeats: int) -> None:
    if "VWLITE_DATA" not in os.environ:
        print("\nThe table of --tune needs the public data: set VWLITE_DATA; see docs/testing.md.")
        return
    print_header("Data", "Loss", "VW's best learner", "Its loss", "`--tune`", "Ratio")
    ratios = []
    for name, (loss, train, test) in SETS.items():
        split(Path(os.environ["VWLITE_DATA"]), train, test, inputs)
        best, learner = min((held_out_loss(VW, flag, loss, inputs), flag) for flag in VW_LEARNERS)
        ours = held_out_loss(VWLITE, "--tune", loss, inputs)
        ratios.append(ours / best)
        learner = learner.lstrip("-") or "default"
        print_row(name, loss, learner, f"{best:.5g}", f"{ours:.5g}", f"{ratios[-1]:.3f}")
    print_row("Geometric mean", "", "", "", "", f"{geometric_mean(ratios):.3f}")
