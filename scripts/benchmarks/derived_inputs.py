"""The benchmark inputs that are made from other files."""

import gzip
import os
from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from pathlib import Path

from benchmarks.files import write_if_absent

NUMERIC, CATEGORICAL = 13, 26  # columns of clicks
CSV_ROLES = f"--label click --categorical {NUMERIC + 2}-{NUMERIC + CATEGORICAL + 1}"
AVAZU_COPIES = 100


def lines_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def as_csv(clicks: Iterable[bytes]) -> Iterator[bytes]:
    names = [f"I{at}" for at in range(NUMERIC)] + [f"C{at}" for at in range(CATEGORICAL)]
    yield ",".join(["click", *names]).encode() + b"\n"
    for line in clicks:
        cells = [word.rpartition(b":")[2] for word in line.split() if not word.startswith(b"|")]
        yield b",".join(cells) + b"\n"


def write(inputs: Path) -> None:
    write_if_absent(inputs / "crosses.vw", islice(lines_of(inputs / "fields.vw"), 500_000))
    write_if_absent(inputs / "small.vw", islice(lines_of(inputs / "clicks.vw"), 200))
    write_if_absent(inputs / "clicks.vw.gz", lines_of(inputs / "clicks.vw"))
    write_if_absent(inputs / "clicks.csv", as_csv(lines_of(inputs / "clicks.vw")))
    if folder := os.environ.get("VWLITE_DATA"):
        avazu = gzip.decompress((Path(folder) / "avazu.vw.gz").read_bytes())
        write_if_absent(inputs / "avazu.vw", repeat(avazu, AVAZU_COPIES))
