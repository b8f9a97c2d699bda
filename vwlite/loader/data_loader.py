"""A run's rows, pass after pass: from the input the first time, and from a cache thereafter."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import chain

from vwlite.callbacks import Callbacks
from vwlite.core.backlog import Backlog
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.core.files import AtomicOutput, ScratchOutput, remove_if_present
from vwlite.core.table import WeightTable
from vwlite.loader.bad_lines import BadLine
from vwlite.loader.cache_policy import CachePolicy
from vwlite.loader.chunks import Chunk, Chunks, load_in_order, thread_count
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.blocks import Block, DamagedCache, Reader
from vwlite.readers.fingerprint import fingerprint
from vwlite.readers.formats import paths_of

OPENING_ROWS = 64  # by which --resume recognises a stream

Watcher = Callable[[Batch, int, int], None]  # is shown some rows of a batch


class DataLoader:
    def __init__(
        self,
        config: Config,
        reader: Reader,
        preprocessor: LabelPreprocessor,
        callbacks: Callbacks,
        trust_cache: bool = False,
    ) -> None:
        self.preprocessor = preprocessor
        self.lacks_earlier_rows = False  # it goes on from a checkpoint, with the rest of a stream
        self.watchers: list[Watcher] = []  # they see the first pass, in the input's order
        self.backlog = Backlog()  # which the threads that load help with
        self._passes_begun = 0
        self.config = config
        self.reader = reader
        self.callbacks = callbacks
        self._policy = CachePolicy(config, reader, callbacks, trust_cache)
        self._building: AtomicOutput | None = None
        self._partial_cache = f"{config.cache_file}.partial"
        self._blocks: Iterable[Block] | None = None  # in place of the reader's
        self.opening: list[int] = []  # the fingerprints of a stream's first rows

    @property
    def names(self) -> list[str]:
        return (self._policy.cache or self.reader).names

    @property
    def is_rereadable(self) -> bool:
        return self._policy.sources is not None

    @property
    def is_in_cache_file(self) -> bool:
        return bool(self.config.cache_file and self._policy.cache and self._policy.target)

    @property
    def keeps_stream(self) -> bool:
        """Return whether a checkpoint can keep a stream's rows beside --cache_file."""
        return bool(self.config.cache_file and self._policy.target) and not self.is_rereadable

    @property
    def _size(self) -> int | None:
        """Return the bytes that the next pass will read, if that is known."""
        return self._policy.cache.size if self._policy.cache else self._policy.input_size

    def locate(self, bad_line: BadLine) -> str:
        return bad_line.locate(self.names)

    def close(self) -> None:
        """Discard an unfinished cache."""
        if self._building:
            self._building.abandon()

    def read_pass(self, models: Sequence[Model] = (), position: int = 0) -> Chunks:
        """Yield every row, prepared for the models. `position` examples came before the first."""
        self.preprocessor.position = position
        self._passes_begun += 1
        delivered = 0
        if self._policy.cache:
            self.callbacks.on_read_start(self._size)
            as_places = bool(models) and all(
                model.can_take_places and self._policy.cache.suits(model.rule.table)
                for model in models
            )
            try:
                for chunk in self._preprocessed(self._policy.cache.blocks(as_places), models):
                    yield chunk
                    delivered += chunk.stop
                return
            except DamagedCache as error:
                if not self.is_rereadable:
                    raise
                self._policy.give_up(error, self.callbacks)
        yield from self._read_input(models, delivered)

    def _read_input(self, models: Sequence[Model], delivered: int) -> Chunks:
        self.callbacks.on_read_start(self._size)
        blocks, self._blocks = self._blocks or self.reader.blocks(), None
        if not self._policy.target and self.config.passes == 1:
            yield from self._preprocessed(blocks, models, delivered)
            return
        from vwlite.readers.cache import CacheReader, CacheWriter  # most runs need not import it

        # It stays open after a failure, until `close`, since a checkpoint may keep it.
        self._building = output = self._open_cache()
        writer = CacheWriter(output, self._policy.header, self._table_to_number_for(models))
        yield from self._preprocessed(blocks, models, delivered, writer.add)
        writer.finish()
        with output.reopen() as file:  # not by path, which another run may soon replace
            output.commit(to_disk=not self.is_rereadable)  # a cache cut by a crash is rebuilt
            self._policy.cache = CacheReader(file, output.path)
        self._building = None

    def _table_to_number_for(self, models: Sequence[Model]) -> WeightTable | None:
        """Return a table that later runs are likely to begin with. Later passes would not repay
        the numbering, and a stream's partial cache must be readable without its end."""
        if self.config.passes > 1 or self.keeps_stream:
            return None
        tables = (model.rule.table for model in models if model.can_take_places)
        return next((table for table in tables if not table.rows_held), None)

    def _open_cache(self) -> AtomicOutput:
        if not self._policy.target:
            return ScratchOutput()
        is_new = self.is_rereadable and not os.path.exists(self._policy.target)
        return AtomicOutput(self._policy.target, like=paths_of(self.config)[0] if is_new else None)

    def _preprocessed(
        self,
        blocks: Iterable[Block],
        models: Sequence[Model],
        skip: int = 0,
        keep: Callable[[Batch], None] | None = None,
    ) -> Chunks:
        is_first_pass = self._passes_begun == 1
        size = self._size if is_first_pass else None  # until the first chunk has come
        last: Chunk | None = None  # the one that reaches the limit of --examples

        def preprocess(chunk: Chunk) -> Chunk:
            nonlocal skip, last
            if last:
                return chunk
            # The signal may have stopped whatever writes the input, in the middle of a line.
            self.callbacks.check_for_stop()
            batch = chunk.batch
            if is_first_pass and not self.is_rereadable:
                self.opening += _fingerprints(batch, OPENING_ROWS - len(self.opening))
            if keep and len(batch):
                keep(batch)  # before it is preprocessed for this run
            start = min(skip, len(batch))
            skip -= start
            chunk = chunk.rows(start, self.preprocessor.process(batch, start))
            if self.preprocessor.is_at_limit:
                last = chunk
            return chunk

        with closing(self.in_order(blocks, models, preprocess)) as chunks:
            for chunk in chunks:
                self.callbacks.check_for_stop()
                self.callbacks.on_batch(chunk.batch)
                if size and chunk.batch.byte_count:
                    for model, piece in chunk.pieces.items():
                        model.make_room(piece, size / chunk.batch.byte_count)
                    size = None
                for watch in self.watchers if is_first_pass else ():
                    watch(chunk.batch, chunk.start, chunk.stop)
                yield chunk
                if chunk is last:
                    return
        self.callbacks.check_for_stop()  # else an end that it caused would pass for the real one

    def in_order(
        self,
        blocks: Iterable[Block],
        models: Sequence[Model],
        in_turn: Callable[[Chunk], Chunk] = lambda chunk: chunk,
    ) -> Chunks:
        """Load and prepare blocks on the run's threads."""
        threads, check = thread_count(self.config), self.callbacks.check_for_stop
        names = self.reader.names
        return load_in_order(blocks, models, threads, names, check, self.backlog, in_turn)

    @property
    def has_partial_cache(self) -> bool:
        return bool(self.config.cache_file) and os.path.exists(self._partial_cache)

    def keep_partial_cache(self) -> None:
        """Keep the rows of a stream's first pass so far, which exist nowhere else."""
        if self._building and self.keeps_stream:
            self._building.link(self._partial_cache)

    def peek(self, expected: list[int]) -> list[int]:
        """Return the first rows' fingerprints, up to a mismatch, without consuming the rows."""
        blocks, drawn = self.reader.blocks(), []
        found: list[int] = []
        while len(found) < len(expected) and found == expected[: len(found)]:
            if (block := next(blocks, None)) is None:
                break
            drawn.append(block._replace(load=cache(block.load)))
            found += _fingerprints(drawn[-1].load(), len(expected) - len(found))
        self._blocks = chain(drawn, blocks)
        return found

    def continue_stream(self, rows: int, opening: list[int]) -> None:
        """Treat the input as what follows `rows` rows, which the partial cache may hold."""
        self._policy.cache = self._policy.sources = self._policy.header["sources"] = None
        if not self.has_partial_cache:
            self._policy.target = None  # it would hold only the rest
            self.opening, self.lacks_earlier_rows = list(opening), True
            return
        from vwlite.readers.cache import CacheReader  # most runs need not import it

        with open(self._partial_cache, "rb") as file:
            kept = _first_rows(CacheReader(file, self._partial_cache).blocks(), rows)
        self._blocks = chain(kept, self._blocks or self.reader.blocks())

    def discard_partial_cache(self) -> None:
        if self.config.cache_file:
            remove_if_present(self._partial_cache)


def _fingerprints(batch: Batch, most: int) -> list[int]:
    return [fingerprint(batch, row, row + 1, 0) for row in range(min(len(batch), most))]


def _first_rows(blocks: Iterator[Block], rows: int) -> Iterator[Block]:
    while rows > 0:
        if (block := next(blocks, None)) is None:
            raise DataError("cannot resume: the partial cache lacks rows that the checkpoint had")
        batch = block.load()
        batch.truncate(rows)
        rows -= len(batch)
        yield Block(lambda batch=batch: batch, None)  # type: ignore[misc]
