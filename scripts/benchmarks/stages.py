"""Where the time goes: each stage by itself, on one thread, in nanoseconds per feature."""

from collections import Counter
from pathlib import Path
from time import perf_counter

from benchmarks.timing import print_header, print_row, read_into_page_cache
from vwlite.core.heap import keep_freed_memory
from vwlite.metrics.tally import Tally
from vwlite.model.model import Model
from vwlite.options.arguments import parse_arguments
from vwlite.options.resolve import resolve_config
from vwlite.readers.settings import ParserSettings
from vwlite.readers.text.framing import LineCutter
from vwlite.readers.text.line_blocks import SharedFile, block_bytes
from vwlite.readers.text.parser import TextParser

JOBS = {"clicks": "-b 24", "news": "", "fields": "-b 24 -q AB", "crosses": "-b 24 -q ::"}
STAGES = ("Read and parse", "Expand", "Look up", "Learn")


def time_stages(path: Path, flags: str) -> dict[str, float]:
    config = resolve_config(
        parse_arguments(f"--ftrl --loss_function logistic --quiet {flags}".split())
    )
    model, parser = Model.blank(config), TextParser(ParserSettings.of(config))
    tally = Tally(model.config, {})
    spent: Counter[str] = Counter()

    def timed(stage, work, *arguments):
        started = perf_counter()
        result = work(*arguments)
        spent[stage] += perf_counter() - started
        return result

    with path.open("rb") as file:
        shared = SharedFile(0, file.fileno())
        for block in shared.ranges(LineCutter(), 0, path.stat().st_size, block_bytes(config)):
            batch, start = timed("Read and parse", shared.parse, parser, *block), 0
            while start < len(batch):
                examples = timed("Expand", model.expander.expand, batch, start)
                predictions = timed("Look up", model.task.prepare, examples)
                timed("Learn", model.task.learn, predictions, start, examples.stop)
                tally.add(predictions, start, examples.stop, True)
                start = examples.stop
    return {stage: spent[stage] * 1e9 / tally.state["run"]["features"] for stage in STAGES}


def measure(inputs: Path, repeats: int) -> None:
    keep_freed_memory()
    print_header("ns per feature", *STAGES)
    for name, flags in JOBS.items():
        read_into_page_cache(inputs / f"{name}.vw")
        runs = [time_stages(inputs / f"{name}.vw", flags) for _ in range(repeats)]
        print_row(name, *(f"{min(run[stage] for run in runs):.1f}" for stage in STAGES))
