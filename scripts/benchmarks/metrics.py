"""What the metrics cost the thread that learns, on clicks."""

from pathlib import Path
from time import perf_counter

from benchmarks.timing import print_header, print_row
from vwlite.callbacks import Callbacks
from vwlite.options.arguments import parse_arguments
from vwlite.readers.opening import open_reader
from vwlite.training.run import Run
from vwlite.training.start import start_model
from vwlite.training.trainer import Trainer

RUNS = ("--loss_function logistic", "--loss_function logistic --quiet", "--loss_function squared")


class Timed:
    def __init__(self, observer):
        self.observer, self.seconds = observer, 0.0

    def __getattr__(self, name):
        return getattr(self.observer, name)

    def add(self, predictions, start, stop):
        started = perf_counter()
        self.observer.add(predictions, start, stop)
        self.seconds += perf_counter() - started


def nanoseconds_an_example(path: Path, flags: str) -> float:
    # With one thread, no wait for the GIL is counted in.
    given = parse_arguments([str(path), "--ftrl", "--threads", "1", *flags.split()])
    trainer = Trainer(start_model(given, Callbacks())[0], Callbacks())
    trainer.stats.metrics = timed = Timed(trainer.stats.metrics)
    summary = Run(trainer, open_reader(trainer.config), Callbacks()).execute()
    return timed.seconds / summary.examples * 1e9


def measure(inputs: Path, repeats: int) -> None:
    print_header("metrics under --ftrl with", "ns an example")
    for flags in RUNS:
        least = min(nanoseconds_an_example(inputs / "clicks.vw", flags) for _ in range(repeats))
        print_row(flags, f"{least:.1f}")
