"""Four shards of clicks on two local workers: held-out loss, time, and the bytes of a merge."""

import pickle
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.timing import VWLITE, print_header, print_row, time_command
from vwlite.learners.merging.change import change_of, combine, merged
from vwlite.learners.merging.packed import Packed
from vwlite.learners.model import Model
from vwlite.training.job import run_job
from vwlite.training.listener import Listener

SHARDS, SHARD_ROWS = 4, 200_000
COMMAND = f"{VWLITE} --loss_function logistic -b 24 -f cluster.model"
PARTS, CLUSTER = "-d 'part-*.vw'", "--cluster local:2"
# How much worse than the sequential run's the held-out loss may be, in percent.
ALLOWED = {"--ftrl --ftrl_alpha 0.1": 0.5, "": 0.5, "--coin": 1.5}


def cut(inputs: Path) -> None:
    with (inputs / "clicks.vw").open("rb") as lines:
        for number in range(SHARDS):
            (inputs / f"part-{number}.vw").write_bytes(b"".join(islice(lines, SHARD_ROWS)))
        (inputs / "held_out.vw").write_bytes(b"".join(lines))


def held_out_loss(flags: str, inputs: Path) -> float:
    time_command(f"{COMMAND} {flags}", inputs)
    return time_command(f"{VWLITE} -t -i cluster.model -d held_out.vw", inputs).loss


def measure_quality(inputs: Path) -> None:
    print_header("Learner", "Sequential loss", "Four shards", "Allowed", "One shard alone")
    for learner, allowed in ALLOWED.items():
        whole, sharded, alone = (
            held_out_loss(f"{learner} {data}", inputs)
            for data in (PARTS, f"{PARTS} {CLUSTER}", "-d part-0.vw")
        )
        worse = 100 * (sharded / whole - 1)
        print_row(
            learner or "default",
            f"{whole:.6f}",
            f"{worse:+.2f}%" + " SHORT" * (worse > allowed),
            f"{allowed}%",
            f"{100 * (alone / whole - 1):+.2f}%",
        )


def measure_time(inputs: Path, repeats: int) -> None:
    print_header("--ftrl", "Seconds")
    for title, flags in {
        "One machine": PARTS,
        "Two workers": f"{PARTS} {CLUSTER}",
        "Two workers, four rounds": f"{PARTS} {CLUSTER} --sync_every {SHARD_ROWS // 4}",
        "Two workers, 200 rows": f"-d small.vw {CLUSTER}",
    }.items():
        runs = [time_command(f"{COMMAND} --ftrl {flags}", inputs) for _ in range(repeats)]
        print_row(title, f"{median(run.seconds for run in runs):.1f}")


def measure_merge(inputs: Path) -> None:
    options = {"ftrl": True, "loss_function": "logistic", "bit_precision": 24, "quiet": True}
    print_header("Step of a merge", "Slots", "MB", "Seconds")

    def step(title, work, *arguments):
        started = perf_counter()
        result = work(*arguments)
        seconds, size = perf_counter() - started, len(pickle.dumps(result)) / 1e6
        print_row(title, f"{len(result.slots):,}", f"{size:.1f}", f"{seconds:.2f}")
        return result

    changes = []
    for number in range(2):
        trainee = run_job(options | {"data": inputs / f"part-{number}.vw"}, Listener()).trainee
        base, totals = Packed.of(Model.blank(trainee.config)), trainee.tally.state["lifetime"]
        changes.append(step("A shard's change", change_of, trainee.model, base, totals))
    both = step("Joining the two", combine, *changes)
    step("Making the model", merged, trainee.config, base, both)


def measure(inputs: Path, repeats: int) -> None:
    cut(inputs)
    measure_quality(inputs)
    measure_time(inputs, repeats)
    measure_merge(inputs)
