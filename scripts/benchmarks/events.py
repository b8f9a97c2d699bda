"""A Python call on one event, beside the same call of VW's wheel."""

import warnings
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.scenarios import BANDIT
from benchmarks.timing import print_header, print_row

EVENTS = 5000


def measure(inputs: Path, repeats: int) -> None:
    import vowpalwabbit

    import vwlite

    warnings.simplefilter("ignore")
    with (inputs / "articles.vw").open() as file:
        events = file.read(2500 * EVENTS).split("\n\n")[:-1][:EVENTS]
    models = [package.Workspace(f"{BANDIT} --quiet") for package in (vowpalwabbit, vwlite)]

    def microseconds(call) -> float:
        started = perf_counter()
        for event in events:
            call(event)
        return 1e6 * (perf_counter() - started) / len(events)

    print_header("One event of 20 actions", "VW, µs", "vwlite, µs", "Ratio", "Required")
    for name in ("learn", "predict"):
        rounds = [
            [microseconds(getattr(each, name)) for each in models] for _ in range(3 * repeats)
        ]
        theirs, ours = map(median, zip(*rounds, strict=True))
        print_row(f"`{name}`", f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}", 3)
