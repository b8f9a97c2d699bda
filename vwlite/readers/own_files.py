"""The files that vwlite itself leaves beside its input, which a pattern must not take for data."""

import os
import re
from contextlib import suppress

from vwlite.options.config import ALL_OUTPUTS, Config
from vwlite.readers.datasets import PARQUET_MAGIC

LEFTOVER_SUFFIXES = (".cache", ".checkpoint", ".partial", ".tmp")
CERTAIN_LEFTOVER = r"\.(cache\.partial|[0-9a-f]{8}\.tmp)$"
BINARY_DATA = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", PARQUET_MAGIC)
# VW text and CSV have a separator, and libsvm a pair after its label. JSON and HTML are outputs.
DATA_LINE = rb"\s*(?![\s{<])([^\n]*[|,;\t]|[^\s:]+ +(qid|\d+):)"
INSPECTED_BYTES = 1 << 16


class OwnFiles:
    def __init__(self, config: Config) -> None:
        paths = config.paths((*ALL_OUTPUTS, "cache_file", "pid_file", "port_file"))
        self._flags = {os.path.realpath(path): f"--{name}" for name, path in paths.items() if path}
        initial = config.initial_regressor
        self._named = {*self._flags, *([os.path.realpath(initial)] if initial else [])}

    def flag_that_writes(self, path: str) -> str | None:
        return self._flags.get(os.path.realpath(path))

    def __contains__(self, path: str) -> bool:
        """Return whether vwlite wrote a file. One that holds data never counts, whatever its name,
        so an output that would overwrite it is still refused."""
        real = os.path.realpath(path)
        stem, suffix = os.path.splitext(real)
        is_leftover = suffix in LEFTOVER_SUFFIXES
        if re.search(CERTAIN_LEFTOVER, path) or (is_leftover and stem in self._named):
            return True
        is_of_a_pass = suffix[1:].isdigit() and stem in self._named
        return (is_leftover or is_of_a_pass or real in self._named) and not _holds_data(path)


def _holds_data(path: str) -> bool:
    with suppress(OSError):  # reading it as data will then say what is wrong
        if os.path.isfile(path):
            with open(path, "rb") as file:
                start = file.read(INSPECTED_BYTES)
            is_text = b"\0" not in start
            return start.startswith(BINARY_DATA) or bool(is_text and re.match(DATA_LINE, start))
    return True
