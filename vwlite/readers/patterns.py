"""The files that a pattern such as `logs/part-*.gz`, or a folder of Parquet files, stands for."""

import os
from collections.abc import Sequence
from contextlib import suppress

from vwlite.core.errors import DataError, UsageError
from vwlite.options.config import ALL_OUTPUTS, Config, Options
from vwlite.options.resolve import given_config
from vwlite.readers.datasets import PARQUET_MAGIC, dataset_files, has_parquet_suffix, is_hidden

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
        import re  # most runs need not import it

        real = os.path.realpath(path)
        stem, suffix = os.path.splitext(real)
        is_leftover = suffix in LEFTOVER_SUFFIXES
        if re.search(CERTAIN_LEFTOVER, path) or (is_leftover and stem in self._named):
            return True
        is_of_a_pass = suffix[1:].isdigit() and stem in self._named
        return (is_leftover or is_of_a_pass or real in self._named) and not _holds_data(path)


def _holds_data(path: str) -> bool:
    import re  # most runs need not import it

    with suppress(OSError):  # reading it as data will then say what is wrong
        if os.path.isfile(path):
            with open(path, "rb") as file:
                start = file.read(INSPECTED_BYTES)
            is_text = b"\0" not in start
            return start.startswith(BINARY_DATA) or bool(is_text and re.match(DATA_LINE, start))
    return True


def expand_patterns(given: Options) -> Options:
    """Replace each pattern in -d with its matches, so that they stay the same all through a run."""
    if "data" not in given:
        return given
    own = OwnFiles(config := given_config(given))
    paths = [path for each in config.data for path in _matches(each, own)]
    inputs = [*paths, *filter(None, [config.validation])]
    for path in set(files_named(inputs, config)).difference(inputs):
        if flag := own.flag_that_writes(path):
            raise UsageError(f"{flag} would overwrite {path}, which is also an input")
    return {**given, "data": paths}


def files_named(paths: Sequence[str], config: Config) -> list[str]:
    """Return the files that some paths, patterns and folders stand for, under a run's options."""
    own = OwnFiles(config)
    matches = [path for each in paths for path in _matches(each, own)]
    # A folder without Parquet files stays, for whoever opens it to say that it is a directory.
    return [
        file for path in matches for file in (os.path.isdir(path) and dataset_files(path)) or [path]
    ]


def _matches(pattern: str, own: OwnFiles) -> list[str]:
    if set("*?[").isdisjoint(pattern) or os.path.lexists(pattern):
        return [pattern]
    from glob import glob  # most runs need not import these
    from pathlib import PurePath

    found = glob(pattern, recursive=True)
    parents = {parent for path in found for parent in PurePath(path).parents}
    paths = [
        path
        for path in found
        if (_is_dataset(path) and PurePath(path) not in parents)
        or not (os.path.isdir(path) or path in own)
    ]
    if any(has_parquet_suffix(path) or os.path.isdir(path) for path in paths):
        paths = [path for path in paths if not _is_beside_dataset(path)]
    if not paths:
        but = " but those that vwlite writes" if any(map(os.path.isfile, found)) else ""
        raise DataError(f"cannot read {pattern}: no file matches the pattern{but}")
    return sorted(paths)


def _is_dataset(path: str) -> bool:
    is_named_so = has_parquet_suffix(path) or "=" in os.path.basename(path.rstrip(os.sep))
    return is_named_so and os.path.isdir(path) and bool(dataset_files(path))


def _is_beside_dataset(path: str) -> bool:
    return is_hidden(os.path.basename(path)) and not has_parquet_suffix(path)
