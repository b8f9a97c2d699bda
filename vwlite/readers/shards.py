"""Input in shards that can be read apart: whole files, or runs of whole lines within one."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, BinaryIO

from vwlite.core.errors import DataError, UsageError
from vwlite.options.config import Config
from vwlite.readers.blocks import Block, Reader
from vwlite.readers.formats import format_of
from vwlite.readers.opening import open_reader
from vwlite.readers.patterns import files_named
from vwlite.readers.streams import is_compressed, open_raw
from vwlite.readers.text.libsvm import LibsvmParser
from vwlite.readers.text.line_blocks import BLOCK_BYTES, SharedFile, Text
from vwlite.readers.text.parser import TextParser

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
    """A file's shards are of about one size, so that none is too small to learn much from."""
    paths = files_named(paths, vars(config))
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
        with open(path, "rb") as file:
            cuts = [0, *_cuts(file, size, count), size]
        shards += [Shard(path, os.path.abspath(path), size, *ends) for ends in pairwise(cuts)]
    return shards


def _can_be_cut(config: Config, path: str) -> bool:
    return not (config.compressed or is_compressed(path) or format_of(config, path) == "parquet")


def _cuts(file: BinaryIO, size: int, count: int) -> Iterator[int]:
    for number in range(1, count):
        if (aim := size * number // count) > file.tell():
            file.seek(aim - 1)
            while (text := file.readline(BLOCK_BYTES)) and not text.endswith(b"\n"):
                pass
            if file.tell() < size:
                yield file.tell()


def open_shard(config: Config, shard: Shard) -> Reader:
    """Its batches count lines from the shard's start."""
    check_shard(shard)
    if shard.is_whole_file:
        return open_reader(config.replace(data=(shard.path,)))
    return _RangeReader(config, shard)


def check_shard(shard: Shard) -> None:
    if not os.path.isfile(shard.path) or os.path.getsize(shard.path) != shard.file_size:
        raise DataError(
            f"a worker does not find {shard.path} with its {shard.file_size:,} bytes; every worker "
            "must see the input at the same path, and it must not change during the run"
        )


def count_lines(shard: Shard) -> int:
    return sum(bytes(text()).count(b"\n") for text in _texts(shard))


def end_of_rows(config: Config, shard: Shard) -> int:
    """Of a shard of CSV. It falls short of `stop` if that lies within a quoted cell."""
    from vwlite.readers.tables.csv_range import CsvRange

    check_shard(shard)
    with open(shard.path, "rb") as file:
        return CsvRange(config, shard.name, file, shard.start, shard.stop).end_of_rows()


def _texts(shard: Shard) -> Iterator[Text]:
    with open_raw(shard.path) as file:
        return SharedFile(0, file.fileno()).texts(shard.start, shard.stop, BLOCK_BYTES)


class _RangeReader:
    def __init__(self, config: Config, shard: Shard) -> None:
        self.names = [shard.name]
        self.settings: dict[str, Any] = {}  # a shard is never cached
        self.layout: dict[str, Any] | None = None
        self._config = config
        self._shard = shard
        self._format = format_of(config, shard.path)

    def blocks(self) -> Iterator[Block]:
        return self._table_blocks() if self._format == "csv" else self._line_blocks()

    def _line_blocks(self) -> Iterator[Block]:
        parser = (LibsvmParser if self._format == "libsvm" else TextParser)(self._config)
        for text in _texts(self._shard):
            yield Block(partial(lambda text: parser.parse(text()), text), 0, is_unread=True)

    def _table_blocks(self) -> Iterator[Block]:
        from vwlite.readers.tables.binding import batch_loaders
        from vwlite.readers.tables.csv_range import CsvRange

        shard = self._shard
        with open(shard.path, "rb") as file:
            table = CsvRange(self._config, shard.name, file, shard.start, shard.stop)
            for load in batch_loaders(self._config, table):
                yield Block(load, 0)
