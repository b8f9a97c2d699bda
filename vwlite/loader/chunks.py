"""Turning blocks of input into chunks of rows, in advance and on several threads."""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial

from vwlite.core.backlog import Backlog
from vwlite.core.batch import SAVE_COMMAND, Batch
from vwlite.core.errors import DataError
from vwlite.core.limits import usable_cores
from vwlite.core.pipeline import Pipeline
from vwlite.core.predictions import Predictions
from vwlite.core.typing import NamedTuple
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.blocks import Block, BrokenInput

MAX_USEFUL_THREADS = 8  # one thread learns, and it cannot keep more parsers busy


class Chunk(NamedTuple):
    """The rows of a batch from `start` up to `stop`."""

    batch: Batch
    start: int
    stop: int
    # Each model's expanded examples, with room for their predictions. Interactions can multiply a
    # batch's size, so only one *piece* of its rows is held at a time.
    pieces: dict[Model, Predictions]
    has_save_lines: bool  # in its batch; found in advance, so that the learner need not look

    @classmethod
    def of(cls, batch: Batch, models: Iterable[Model] = ()) -> "Chunk":
        """Return all the rows of a batch, prepared for some models."""
        pieces = {model: model.prepare(batch) for model in models} if models else {}
        rows = len(batch)
        return cls(batch, 0, rows, pieces, batch.find(SAVE_COMMAND, 0, rows) < rows)

    def first_piece(self, model: Model) -> Predictions:
        """Return the model's piece that holds the first row, preparing it now if need be."""
        piece = self.pieces.get(model)
        if piece is None or not piece.examples.start <= self.start < piece.examples.stop:
            piece = self.pieces[model] = model.prepare(self.batch, self.start)
        return piece

    def rows(self, start: int, stop: int) -> "Chunk":
        if start == self.start and stop == self.stop:  # a Workspace comes here for every line
            return self
        return Chunk(self.batch, start, stop, self.pieces, self.has_save_lines)


Chunks = Generator[Chunk, None, None]


def thread_count(config: Config) -> int:
    return config.threads or min(usable_cores(), MAX_USEFUL_THREADS)


def load_in_order(
    blocks: Iterable[Block],
    models: Sequence[Model],
    threads: int,
    names: Sequence[str] = (),
    while_waiting: Callable[[], None] = lambda: None,
    backlog: Backlog | None = None,
    in_turn: Callable[[Chunk], Chunk] = lambda chunk: chunk,
) -> Chunks:
    """Yield a chunk for each block, with its lines counted from the start of its source.

    `names` are those of the sources. The threads also help with the `backlog`. The chunks go
    through `in_turn` one at a time and in order, but in advance and on any thread.
    """
    lines: dict[int, int] = {}

    def load(block: Block) -> tuple[int | None, Chunk]:
        return block.source, Chunk.of(block.load(), models)

    def place(loaded: tuple[int | None, Chunk]) -> Chunk:
        source, chunk = loaded
        if source is not None:
            chunk.batch.place(source, lines.get(source, 0))
            lines[source] = lines.get(source, 0) + chunk.batch.line_count
        return in_turn(chunk)

    try:
        if isinstance(blocks, list) and min(len(blocks), threads) == 1:  # not worth a thread
            yield from (place(load(block)) for block in blocks)
        else:
            jobs = ((partial(load, block), block.is_unread) for block in blocks)
            yield from Pipeline(jobs, place, threads, while_waiting, backlog).results()
    except BrokenInput as error:
        line = lines.get(error.source, 0) + 1
        raise DataError(f"{names[error.source]}:{line}:1: {error}") from error
