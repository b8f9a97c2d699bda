"""A run's rows, pass after pass: from the input the first time, and from a cache thereafter."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.core.files import AtomicOutput, ScratchOutput, remove_if_present
from vwlite.core.limits import usable_cores
from vwlite.loader.cache_policy import CachePolicy
from vwlite.loader.label_preprocessor import Gate
from vwlite.loader.pipeline import Job, Pipeline
from vwlite.options.config import Config
from vwlite.readers.blocks import Block, BrokenInput, Reader
from vwlite.readers.cache import CacheReader, CacheWriter, DamagedCache
from vwlite.training.input_warnings import InputCounts

MOST_USEFUL_THREADS = 8  # one thread learns, and it cannot use more parsers than this
OPENING_ROWS = 64  # by which a stream is known again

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
        self._blocks: Iterable[Block] | None = None  # if they are not simply the reader's
        self.opening: list[int] = []  # the fingerprints of a stream's first rows

    @property
    def names(self) -> list[str]:
        return self._policy.sound.names if self._policy.sound else self._reader.names

    @property
    def layout(self) -> dict[str, Any] | None:
        return self._reader.layout

    @property
    def is_rereadable(self) -> bool:
        """Whether another run would be given the same rows from the start."""
        return self._policy.header["sources"] is not None

    @property
    def is_in_cache_file(self) -> bool:
        return bool(self._config.cache_file and self._policy.sound and self._policy.target)

    @property
    def keeps_stream(self) -> bool:
        """Whether a checkpoint can keep a stream's rows so far, beside --cache_file."""
        return bool(self._policy.target) and not self.is_rereadable

    def close(self) -> None:
        """Give up a cache that is unfinished."""
        if self._building:
            self._building.abandon()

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
        blocks, self._blocks = self._blocks or self._reader.blocks(), None
        if not self._policy.target and self._config.passes == 1:
            yield from self._admitted(blocks, prepare, delivered)
            return
        # It stays open after a failure, until `close`, since a checkpoint may keep it.
        self._building = output = self._open_cache()
        writer = CacheWriter(output, self._policy.header)
        yield from self._admitted(blocks, prepare, delivered, writer)
        writer.finish()
        with output.reopen() as file:  # not by path, which another run may soon replace
            output.commit()
            self._policy.sound = CacheReader(file, output.path)
        self._building = None

    def _open_cache(self) -> AtomicOutput:
        if not self._policy.target:
            return ScratchOutput()
        is_new = self.is_rereadable and not os.path.exists(self._policy.target)
        return AtomicOutput(self._policy.target, like=self._config.data[0] if is_new else None)

    def _admitted(
        self,
        blocks: Iterable[Block],
        prepare: Prepare,
        skip: int = 0,
        writer: CacheWriter | None = None,
    ) -> Parcels:
        with closing(self.in_order(blocks, prepare)) as batches:
            for batch, prepared in batches:
                # The signal may have stopped whatever writes the input, in the middle of a line.
                self._listener.check_for_stop()
                if self._passes_begun == 1 and not self.is_rereadable:
                    self.opening += _fingerprints(batch, OPENING_ROWS - len(self.opening))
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
        self._listener.check_for_stop()  # or the end that it caused would be taken for the real one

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

    @property
    def has_partial_cache(self) -> bool:
        return bool(self._config.cache_file) and os.path.exists(self._partial_cache)

    def keep_partial_cache(self) -> None:
        """For a checkpoint in a stream's first pass, whose rows so far exist nowhere else."""
        if self._building and self.keeps_stream:
            self._building.link(self._partial_cache)

    def peek(self, expected: list[int]) -> list[int]:
        """Return the fingerprints of the input's first rows, for as long as they are as expected.
        The first pass still starts with those rows."""
        blocks, drawn = self._reader.blocks(), []
        found: list[int] = []
        while len(found) < len(expected) and found == expected[: len(found)]:
            if (block := next(blocks, None)) is None:
                break
            drawn.append(block._replace(load=cache(block.load)))
            found += _fingerprints(drawn[-1].load(), len(expected) - len(found))
        self._blocks = chain(drawn, blocks)
        return found

    def continue_stream(self, rows: int, opening: list[int]) -> None:
        """Take the input for what follows so many rows, which the partial cache may have kept."""
        self._policy.sound = self._policy.header["sources"] = None
        if not self.has_partial_cache:
            self._policy.target = None  # it would hold only the rest
            self.opening = list(opening)
            return
        with open(self._partial_cache, "rb") as file:
            kept = _first_rows(CacheReader(file, self._partial_cache).blocks(), rows)
        self._blocks = chain(kept, self._blocks or self._reader.blocks())

    def discard_partial_cache(self) -> None:
        if self._config.cache_file:
            remove_if_present(self._partial_cache)


def _load(block: Block, prepare: Prepare) -> tuple[int | None, Batch, Any]:
    batch = block.load()
    return block.source, batch, prepare(batch)


def _fingerprints(batch: Batch, most: int) -> list[int]:
    return [batch.fingerprint(row, row + 1, 0) for row in range(min(len(batch), most))]


def _first_rows(blocks: Iterator[Block], rows: int) -> Iterator[Block]:
    while rows > 0:
        if (block := next(blocks, None)) is None:
            raise DataError("cannot resume: the partial cache lacks rows that the checkpoint had")
        batch = block.load()
        batch.truncate(rows)
        rows -= len(batch)
        yield Block(lambda batch=batch: batch, None)  # type: ignore[misc]
