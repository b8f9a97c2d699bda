"""Cutting input into shards that workers read separately: whole files, or ranges of them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from vwlite.core.errors import DataError, UsageError
from vwlite.options.config import Config
from vwlite.readers.blocks import Reader
from vwlite.readers.formats import format_of
from vwlite.readers.opening import open_reader
from vwlite.readers.patterns import files_named
from vwlite.readers.streams import is_compressed
from vwlite.readers.text.line_blocks import BLOCK_BYTES, PROBE_BYTES
from vwlite.registry import load

MAX_SHARDS = 100_000


@dataclass(frozen=True)
class Shard:
    name: str  # of the file, as the user gave it
    path: str  # absolute, since it is read in another process
    file_size: int
    start: int
    stop: int

    @property
    def is_whole_file(self) -> bool:
        return self.stop - self.start == self.file_size


def cut_into_shards(config: Config, paths: Sequence[str]) -> list[Shard]:
    """Cut each file into shards of about one size, so that none is too small to learn from."""
    paths = files_named(paths, config)
    sizes = list(map(os.path.getsize, paths))
    counts = [
        max(-(-size // config.shard_size), 1) if _can_be_cut(config, path) else 1
        for path, size in zip(paths, sizes, strict=True)
    ]
    if sum(counts) > MAX_SHARDS:
        raise UsageError(
            f"the input makes {sum(counts):,} shards, and the limit is {MAX_SHARDS:,}; "
            "raise --shard_size, or join small files"
        )
    shards = []
    for path, size, count in zip(paths, sizes, counts, strict=True):
        cuts = [0, *_cuts(config, path, size, count), size]
        shards += [Shard(path, os.path.abspath(path), size, *ends) for ends in pairwise(cuts)]
    return shards


def _can_be_cut(config: Config, path: str) -> bool:
    compressed = config.compressed or is_compressed(path)
    return not compressed and bool(format_of(config, path).framing.cutter)


def _cuts(config: Config, path: str, size: int, count: int) -> Iterator[int]:
    """Yield the first cut at or after each of the offsets that divide a file evenly."""
    cut = 0
    with open(path, "rb") as file:
        for aim in (size * number // count for number in range(1, count)):
            if aim > cut:
                cutter = load(format_of(config, path).framing.cutter)()
                cut = file.seek(aim - 1)
                while (text := file.read(PROBE_BYTES)) and not (found := cutter.next_cut(text)):
                    cut += len(text)
                if text and (cut := cut + found) < size:
                    yield cut


def open_shard(config: Config, shard: Shard) -> Reader:
    """Return a reader whose batches count lines from the shard's start."""
    _check_unchanged(shard)
    byte_range = None if shard.is_whole_file else (shard.start, shard.stop)
    return open_reader(config.replace(data=(shard.path,), byte_range=byte_range))


def _check_unchanged(shard: Shard) -> None:
    if not os.path.isfile(shard.path) or os.path.getsize(shard.path) != shard.file_size:
        raise DataError(
            f"a worker does not find {shard.path} with its {shard.file_size:,} bytes; every worker "
            "must see the input at the same path, and it must not change during the run"
        )


def count_lines(shard: Shard) -> int:
    with open(shard.path, "rb") as file:
        starts = range(file.seek(shard.start), shard.stop, BLOCK_BYTES)
        return sum(file.read(min(BLOCK_BYTES, shard.stop - at)).count(b"\n") for at in starts)


def end_of_rows(config: Config, shard: Shard) -> int:
    """Return where a shard's last whole row ends, in a format whose framing corrects cuts."""
    _check_unchanged(shard)
    correct_cut = load(format_of(config, shard.path).framing.correct_cut)
    return int(correct_cut(config, shard.path, shard.start, shard.stop))
