"""Time and memory as the input grows: clicks, once and ten times over."""

from pathlib import Path

from benchmarks.timing import VWLITE, print_header, print_row, read_into_page_cache, time_command


def measure(inputs: Path, repeats: int) -> None:
    read_into_page_cache(inputs / "clicks.vw")
    print_header("Copies of clicks", "Seconds", "Seconds a copy", "Peak MiB")
    for copies in (1, 10):
        command = (
            f"{VWLITE} --ftrl --loss_function logistic -b 24 -f vwlite.model"
            + " clicks.vw" * copies
        )
        run = min(time_command(command, inputs) for _ in range(repeats))
        print_row(
            copies, f"{run.seconds:.2f}", f"{run.seconds / copies:.2f}", f"{run.peak_mib:.0f}"
        )
