"""Whole processes, timed from outside."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

VWLITE = f"{shlex.quote(sys.executable)} -P -m vwlite"
VW = f"{shlex.quote(sys.executable)} -P -m vowpalwabbit"
# An installed package has its bytecode compiled, so a checkout should be allowed the same.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
}


class Timing(NamedTuple):
    seconds: float
    peak_mib: float
    loss: float | None


def time_command(command: str, folder: Path) -> Timing:
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, shell=True, cwd=folder, stdout=log, stderr=log, env=ENVIRONMENT
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = status
        log.seek(0)
        printed = log.read()
    if status:
        sys.exit(f"{command}\n{printed}")
    loss = re.search(r"^average loss = (-?[\d.]+)", printed, re.MULTILINE)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Timing(seconds, peak, float(loss[1]) if loss else None)


def read_into_page_cache(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


def print_row(*cells: object) -> None:
    """A row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
