"""The headline figures: the same command through VW and vwlite, in interleaved pairs."""

import json
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from benchmarks.derived_inputs import CSV_ROLES
from benchmarks.timing import (
    VW,
    VWLITE,
    Timing,
    print_header,
    print_row,
    read_into_page_cache,
    time_command,
)


class Scenario(NamedTuple):
    name: str
    data: str
    flags: str  # {who} keeps the two programs' files apart
    required: float  # VW's time over ours
    goal: float | None = None
    first: str = ""  # flags of an untimed run that makes what the timed one needs
    piped: bool = False
    table: str = ""  # the same rows, which vwlite reads in place of `data`
    loss: str = "logistic"


SECONDS_A_REPEAT = 12
TRAIN = "--ftrl -b 24 -f {who}.model"
CACHED = TRAIN + " --cache_file {who}.cache"
BANDIT = "--cb_explore_adf -q UA --epsilon 0.1"
SCENARIOS = [
    Scenario("clicks", "clicks.vw", TRAIN, 8, 15),
    Scenario("pistol", "clicks.vw", "--pistol -b 24 -f {who}.model", 7, 12),
    Scenario("coin", "clicks.vw", "--coin -b 24 -f {who}.model", 7, 12),
    Scenario("default", "clicks.vw", "-b 24 -f {who}.model", 7, 12),
    Scenario("predict", "clicks.vw", "-t -i {who}.model -p {who}.p", 12, 20, first=TRAIN),
    Scenario("cached", "clicks.vw", CACHED, 10, 18, first=CACHED + " -k"),
    Scenario("passes", "clicks.vw", CACHED + " -k --passes 5 --holdout_off", 10),
    Scenario("news", "news.vw", "--ftrl", 6, 10),
    Scenario("fields", "fields.vw", "--ftrl -b 24 -q AB", 12, 25),
    Scenario("crosses", "crosses.vw", "--ftrl -b 24 -q ::", 12, 20),
    Scenario("classes", "intents.vw", "--ftrl -b 22 --oaa 77", 7, 12),
    Scenario("csv", "clicks.vw", TRAIN, 5, 10, table="clicks.csv"),
    Scenario("avazu", "avazu.vw", TRAIN, 6),
    Scenario("sessions", "sessions.vw", TRAIN, 6),
    Scenario("bandit", "articles.vw", BANDIT, 5, 10, loss="squared"),
    Scenario("dsjson", "articles.dsjson", BANDIT + " --dsjson", 2.5, loss="squared"),
    Scenario("gzip", "clicks.vw.gz", TRAIN, 2),
    Scenario("pipe", "clicks.vw", TRAIN, 1 / 1.5, piped=True),
    Scenario("start-up", "small.vw", "--ftrl -f {who}.model", 1 / 1.5),
    Scenario("start-up-b28", "small.vw", "--ftrl -b 28 -f {who}.model", 1 / 1.5),
]


def commands(scenario: Scenario, flags: str) -> tuple[str, str]:
    """VW's, then ours. VW's wheel cannot read a pipe, so that is timed against our own file."""
    theirs, ours = (
        f"{program} --loss_function {scenario.loss} {flags.format(who=who)}"
        for program, who in ((VW, "vw"), (VWLITE, "vwlite"))
    )
    if scenario.piped:
        return f"{ours} -d {scenario.data}", f"cat {scenario.data} | {ours}"
    our_data = f"{scenario.table} {CSV_ROLES}" if scenario.table else scenario.data
    return f"{theirs} -d {scenario.data}", f"{ours} -d {our_data}"


def time_pairs(scenario: Scenario, inputs: Path, repeats: int) -> list[list[Timing]]:
    """A short run sees only one moment of a shared machine's load, so it gets more pairs."""
    pairs: list[list[Timing]] = []
    end = perf_counter() + SECONDS_A_REPEAT * repeats
    while len(pairs) < repeats or (len(pairs) < 3 * repeats and perf_counter() < end):
        pairs.append([time_command(each, inputs) for each in commands(scenario, scenario.flags)])
    return pairs


def measure(inputs: Path, repeats: int, names: list[str] | None = None) -> None:
    time_command(f"{VWLITE} --version", inputs)
    record = inputs / "ratios.json"
    ratios = json.loads(record.read_text()) if record.exists() else {}
    print_header(
        "Scenario",
        "VW, s",
        "vwlite, s",
        "Ratio",
        "Range",
        "Pairs",
        "Required",
        "Goal",
        "VW's loss",
        "Ours",
        "VW's MiB",
        "Ours",
    )
    for scenario in SCENARIOS:
        if names and scenario.name not in names:
            continue
        if not (inputs / scenario.data).exists():
            print_row(scenario.name, "needs the public data: set VWLITE_DATA; see docs/testing.md")
            continue
        for name in filter(None, (scenario.data, scenario.table)):
            read_into_page_cache(inputs / name)
        for command in commands(scenario, scenario.first) if scenario.first else ():
            time_command(command, inputs)
        pairs = time_pairs(scenario, inputs, repeats)
        each = [theirs.seconds / ours.seconds for theirs, ours in pairs]
        ratios[scenario.name] = ratio = median(each)
        both = list(zip(*pairs, strict=True))
        print_row(
            scenario.name + " (against our own file)" * scenario.piped,
            *(f"{median(run.seconds for run in runs):.2f}" for runs in both),
            f"{ratio:.1f}" + " SHORT" * (ratio < scenario.required),
            f"{min(each):.1f} to {max(each):.1f}",
            len(pairs),
            f"{scenario.required:.2g}",
            scenario.goal or "",
            *(f"{runs[0].loss:.6f}" for runs in both),
            *(f"{max(run.peak_mib for run in runs):.0f}" for runs in both),
        )
        record.write_text(json.dumps(ratios))
