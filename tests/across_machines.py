"""Run many commands here and under another machine's Python, and compare every file written.

The arguments are the command that starts that Python; see `scripts/test-aarch64`.
"""

import json
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fast_path import FIRST_LINE, plain_text
from tests.models import ONLINE_LEARNERS, flag
from tests.random_decisions import random_decisions
from tests.random_runs import random_command
from tests.reference.records import random_record
from tests.support import ROOT, random_lines, write

RUN_ALL = """
import json, sys
from vwlite.cli.main import run_command
run_command(["--version"])
sys.exit(max(map(run_command, json.load(open("../commands")))))
"""


def cases():
    """Yield some flags, and the text that they read."""
    rng, data = random.Random(0), ROOT / "data"
    for learner in [*ONLINE_LEARNERS, "coord_descent"]:
        for labels, task in (("binary", "-q ab"), (11, "--oaa 11 --probabilities")):
            yield (
                f"{flag(learner)} --loss_function logistic {task}",
                "".join(random_lines(1500, labels)),
            )
    for _ in range(20):  # for the parser's fast path
        yield "--ftrl -b 22 --passes 2", FIRST_LINE + plain_text(rng, 300)
    for seed in range(60):
        flags, lines = random_command(seed)
        yield flags, lines * 20
        run = random_decisions(seed)
        yield run.flags, run.examples(60)
    yield "--json --ftrl", "".join(json.dumps(random_record(rng)) + "\n" for _ in range(300))
    visits = (data / "visits.csv").read_text()
    yield (
        "--csv --label clicked --drop id --bucket seen --cross site,ad --passes 3 --shuffle",
        visits,
    )
    yield "--csv --label clicked --auto", visits
    yield "--csv --label topic --auto", (data / "tickets.csv").read_text()
    yield (
        "--csv --action ad --reward clicked --propensity probability",
        (data / "shown.csv").read_text(),
    )


def table_flags(flags, number):
    """Ask for a table of predictions, in each format in turn, with as many columns as suit."""
    suffix = ("csv", "tsv", "jsonl", "parquet")[number % 4]
    kept = ["--with_columns", "all"] if "--csv" in flags else []
    ranked = ["--top_classes", "3"] if "--oaa" in flags or "topic" in flags else []
    seed = ["--random_seed", "1"]  # or a bandit's drawn actions would differ
    return ["--predictions_table", f"{number}.{suffix}", *kept, *ranked, *seed]


def commands(folder):
    for number, (flags, text) in enumerate(cases()):
        common = ["-d", write(folder / str(number), text), "--quiet", "--skip_bad_lines"]
        yield [*shlex.split(flags), *common, "-f", f"{number}.model", "-p", f"{number}.p"]
        yield [
            "-t",
            "-i",
            f"{number}.model",
            *["--json"] * ("--json" in flags),
            *common,
            "-p",
            f"{number}.t",
            *table_flags(flags, number),
        ]


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, written = Path(name), []
        (folder / "commands").write_text(json.dumps(list(commands(folder))))
        for side, python in (("here", [sys.executable]), ("there", sys.argv[1:])):
            (folder / side).mkdir()
            done = subprocess.run(
                [*python, "-c", RUN_ALL], cwd=folder / side, stderr=subprocess.PIPE, text=True
            )
            if done.returncode:
                sys.exit(f"{done.stderr}{side}, the status was {done.returncode}")
            written.append({path.name: path.read_bytes() for path in (folder / side).iterdir()})
    here, there = written
    if differing := sorted(name for name in here | there if here.get(name) != there.get(name)):
        sys.exit(f"{len(differing)} of {len(here)} files differ: {' '.join(differing)}")
    print(f"All {len(here)} models and files of predictions are identical.")


if __name__ == "__main__":
    main()
