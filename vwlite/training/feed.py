"""A run's rows, pass after pass: from the input the first time, and from a cache thereafter."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from vwlite.core.batch import Batch
from vwlite.core.config import Config
from vwlite.core.errors import DataError
from vwlite.core.files import AtomicOutput, ScratchOutput, remove_if_present
from vwlite.core.limits import usable_cores
from vwlite.readers.blocks import Block, BrokenInput, Reader
from vwlite.readers.cache import CacheReader, CacheWriter, DamagedCache
from vwlite.training.cache_policy import CachePolicy
from vwlite.training.gate import Gate
from vwlite.training.listener import Listener
from vwlite.training.pipeline import Job, Pipeline
from vwlite.training.remarks import InputCounts

MOST_USEFUL_THREADS = 8  # one thread learns, and it cannot use more parsers than this

Prepare = Callable[[Batch], Any]
Watcher = Callable[[Batch, int, int], None]  # of some rows of a batch


class Parcel(NamedTuple):
    """Rows `start` to `stop` of a batch, through the gate, and what was prepared for it ahead."""

    batch: Batch
    prepared: Any
    start: int
    stop: int


Parcels = Generator[Parcel, None, None]


def thread_count(config: Config) -> int:
    return config.threads or min(usable_cores(), MOST_USEFUL_THREADS)


class Feed:
    def __init__(
        self,
        config: Config,
        reader: Reader,
        gate: Gate,
        listener: Listener,
        trust_cache: bool = False,
    ) -> None:
        self.gate = gate
        self.counts = InputCounts()
        self.watchers: list[Watcher] = []  # they see the first pass, in the input's order
        self._passes_begun = 0
        self._config = config
        self._reader = reader
        self._listener = listener
        self._policy = CachePolicy(config, reader, listener, trust_cache)
        self._building: AtomicOutput | None = None
        self._earlier: Iterable[Block] = ()

    @property
    def names(self) -> list[str]:
        return self._policy.sound.names if self._policy.sound else self._reader.names

    @property
    def is_rereadable(self) -> bool:
        """Whether another run would be given the same rows from the start."""
        return self._policy.header["sources"] is not None

    @property
    def is_in_cache_file(self) -> bool:
        return bool(self._config.cache_file and self._policy.sound and self._policy.target)

    def read_pass(self, prepare: Prepare, position: int = 0) -> Parcels:
        self.gate.position = position
        self._passes_begun += 1
        delivered = 0
        if self._policy.sound:
            self._listener.began_reading(self._policy.sound.size)
            try:
                for parcel in self._admitted(self._policy.sound.blocks(), prepare):
                    yield parcel
                    delivered += parcel.stop
                return
            except DamagedCache as error:
                if self._policy.header["sources"] is None:
                    raise
                self._policy.give_up(error, self._listener)
        yield from self._read_input(prepare, delivered)

    def _read_input(self, prepare: Prepare, delivered: int) -> Parcels:
        self._listener.began_reading(self._policy.input_size)
        blocks = chain(self._earlier, self._reader.blocks())
        if not self._policy.target and self._config.passes == 1:
            yield from self._admitted(blocks, prepare, delivered)
            return
        with (
            AtomicOutput(self._policy.target) if self._policy.target else ScratchOutput() as output
        ):
            self._building = output
            writer = CacheWriter(output, self._policy.header)
            yield from self._admitted(blocks, prepare, delivered, writer)
            writer.finish()
            with output.reopen() as file:  # not by path, which another run may soon replace
                self._policy.sound = CacheReader(file, output.path)
        self._building = None

    def _admitted(
        self,
        blocks: Iterable[Block],
        prepare: Prepare,
        skip: int = 0,
        writer: CacheWriter | None = None,
    ) -> Parcels:
        with closing(self.in_order(blocks, prepare)) as batches:
            for batch, prepared in batches:
                if writer and len(batch):
                    writer.add(batch)  # before the gate, which makes it particular to this run
                self._listener.has_read(batch)
                start = min(skip, len(batch))
                skip -= start
                if self._passes_begun == 1 and not start:
                    self.counts.add(batch)
                stop = self.gate.admit(batch, start)
                for watch in self.watchers if self._passes_begun == 1 else ():
                    watch(batch, start, stop)
                yield Parcel(batch, prepared, start, stop)
                if self.gate.is_closed:
                    return

    def in_order(
        self, blocks: Iterable[Block], prepare: Prepare
    ) -> Generator[tuple[Batch, Any], None, None]:
        """Load and prepare blocks on all threads, and tell each batch where it lies."""
        jobs = (Job(partial(_load, block, prepare), block.is_unread) for block in blocks)
        lines: dict[int, int] = {}
        try:
            pipeline = Pipeline(jobs, thread_count(self._config), self._listener.check_for_stop)
            for source, batch, prepared in pipeline:
                if source is not None:
                    batch.place(source, lines.get(source, 0))
                    lines[source] = lines.get(source, 0) + batch.line_count
                yield batch, prepared
        except BrokenInput as error:
            line = lines.get(error.source, 0) + 1
            raise DataError(f"{self._reader.names[error.source]}:{line}:1: {error}") from error

    @property
    def _partial_cache(self) -> str:
        return f"{self._config.cache_file}.partial"

    def keep_partial_cache(self) -> None:
        """For a checkpoint in a stream's first pass, whose rows so far exist nowhere else."""
        if self._building and self._policy.target and not self.is_rereadable:
            self._building.link(self._partial_cache)

    def start_with_partial_cache(self, rows: int) -> bool:
        """Put the rows that such a checkpoint had learned ahead of the stream, if it kept them."""
        if not self._config.cache_file or not os.path.exists(self._partial_cache):
            return False
        with open(self._partial_cache, "rb") as file:
            self._earlier = _first_rows(CacheReader(file, self._partial_cache).blocks(), rows)
        self._policy.sound = None
        return True

    def discard_partial_cache(self) -> None:
        if self._config.cache_file:
            remove_if_present(self._partial_cache)


def _load(block: Block, prepare: Prepare) -> tuple[int | None, Batch, Any]:
    batch = block.load()
    return block.source, batch, prepare(batch)


def _first_rows(blocks: Iterator[Block], rows: int) -> Iterator[Block]:
    while rows > 0:
        batch = next(blocks).load()
        batch.truncate(rows)
        rows -= len(batch)
        yield Block(lambda batch=batch: batch, None)  # type: ignore[misc]
