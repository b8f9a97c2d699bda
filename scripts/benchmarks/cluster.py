"""Four shards of clicks on two local workers: held-out loss, time, and the bytes of a merge."""

import pickle
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from benchmarks.timing import VWLITE, print_header, print_row, time_command
from benchmarks.workloads import BLOCK, clicks
from vwlite.callbacks import Callbacks
from vwlite.model.merging.delta import combine, delta_of, merged
from vwlite.model.merging.packed import Packed
from vwlite.model.model import Model
from vwlite.training.job import run_job

SHARDS, SHARD_ROWS = 4, 200_000
SEEDS = range(5)
COMMAND = f"{VWLITE} --loss_function logistic -b 24 -f cluster.model"
PARTS, CLUSTER = "-d 'part-*.vw'", "--cluster local:2"
# How much worse than the sequential run's the held-out loss may be, in percent.
ALLOWED = {"--ftrl --ftrl_alpha 0.1": 0.5, "": 0.5, "--coin": 1.5}


def write_shards(inputs: Path, seed: int) -> Path:
    """Write the clicks of a seed as shards and a held-out set, and return their folder."""
    folder, rng = inputs / f"shards-{seed}", np.random.default_rng(seed)
    if not (folder / "held_out.vw").exists():
        folder.mkdir(exist_ok=True)
        for name in (*(f"part-{number}.vw" for number in range(SHARDS)), "held_out.vw"):
            with (partial := folder / "partial").open("w") as out:
                for _ in range(SHARD_ROWS // BLOCK):
                    out.writelines(line + "\n" for line in clicks(rng))
            partial.rename(folder / name)
    return folder


def held_out_loss(flags: str, inputs: Path) -> float:
    time_command(f"{COMMAND} {flags}", inputs)
    return time_command(f"{VWLITE} -t -i cluster.model -d held_out.vw", inputs).loss


def excess_losses(learner: str, folder: Path) -> tuple[float, float]:
    """Return by what percentage four shards, and one alone, lose more than one machine does."""
    whole, sharded, alone = (
        held_out_loss(f"{learner} {data}", folder)
        for data in (PARTS, f"{PARTS} {CLUSTER}", "-d part-0.vw")
    )
    return 100 * (sharded / whole - 1), 100 * (alone / whole - 1)


def measure_quality(folders: list[Path]) -> None:
    print_header("Learner", "Four shards, worst seed", "Best seed", "Allowed", "One shard, worst")
    for learner, allowed in ALLOWED.items():
        sharded, alone = zip(*(excess_losses(learner, folder) for folder in folders), strict=True)
        print_row(
            learner or "default",
            f"{max(sharded):+.2f}%" + (" SHORT" if max(sharded) > allowed else ""),
            f"{min(sharded):+.2f}%",
            f"{allowed}%",
            f"{max(alone):+.2f}%",
        )


def measure_time(inputs: Path, repeats: int) -> None:
    print_header("--ftrl", "Seconds")
    for title, flags in {
        "One machine": PARTS,
        "Two workers": f"{PARTS} {CLUSTER}",
        "Two workers, four rounds": f"{PARTS} {CLUSTER} --sync_every {SHARD_ROWS // 4}",
        "Two workers, 200 rows": f"-d ../small.vw {CLUSTER}",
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
        trainer = run_job(options | {"data": inputs / f"part-{number}.vw"}, Callbacks()).trainer
        base, totals = Packed.of(Model.blank(trainer.config)), trainer.stats.tally.state["lifetime"]
        changes.append(step("A shard's change", delta_of, trainer.model, base, totals))
    both = step("Joining the two", combine, *changes)
    step("Making the model", merged, trainer.config, base, both)


def measure(inputs: Path, repeats: int) -> None:
    folders = [write_shards(inputs, seed) for seed in SEEDS]
    measure_quality(folders)
    measure_time(folders[0], repeats)
    measure_merge(folders[0])
