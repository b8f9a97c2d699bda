"""Writing an input once, so that an interrupted run leaves none half made."""

import gzip
from collections.abc import Iterable
from pathlib import Path


def write_if_absent(path: Path, pieces: Iterable[bytes]) -> None:
    if not path.exists():
        partial = path.with_suffix(".partial")
        with gzip.open(partial, "wb", 6) if path.suffix == ".gz" else partial.open("wb") as out:
            out.writelines(pieces)
        partial.rename(path)
