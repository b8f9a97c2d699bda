"""--shuffle: a pass in a new random order, after the preprocessor has fixed the holdout set."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial

from vwlite.core.batch import BAD
from vwlite.core.buffer import Buffer
from vwlite.core.files import ScratchOutput
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.loader.chunks import Chunks
from vwlite.loader.data_loader import DataLoader, Watcher
from vwlite.loader.shuffler import Shuffler
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.blocks import Block
from vwlite.readers.codec import decode
from vwlite.readers.text.line_blocks import SharedFile

PILE_BYTES = 16 << 20


class _PileFile:
    """Stores the piles in one temporary file, which is made on first use."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._output: ScratchOutput | None = None

    def __call__(self, pile: Buffer) -> Callable[[int, int], Buffer]:
        if self._output is None:
            self._output = self._cleanup.enter_context(ScratchOutput())
            with self._output.reopen() as file:
                self._file = SharedFile(0, file.fileno())
        offset = self._output.size
        self._output.write(pile)
        self._output.flush()
        return lambda start, stop: self._file.read(offset + start, offset + stop)


def new_shuffler(config: Config, number: int, cleanup: ExitStack) -> Shuffler:
    """Return the shuffler of the pass with this number."""
    seed = (config.random_seed + (number << 32)) % 2**64
    return Shuffler(seed, PILE_BYTES, _PileFile(cleanup))


def shuffled_blocks(shuffler: Shuffler) -> Iterator[Block]:
    return (Block(partial(decode, block), None) for block in shuffler.blocks())


def shuffled_pass(
    loader: DataLoader,
    models: Sequence[Model],
    number: int,
    bad_lines: BadLinePolicy,
    on_read: Watcher,
) -> Chunks:
    """Yield the rows of a pass in a random order that depends on its number.

    The rows of --holdout_after stay last, to measure the finished pass. `on_read` sees the others
    in the input's order.
    """
    config = loader.config
    with ExitStack() as cleanup:
        shuffler = new_shuffler(config, number, cleanup)
        chunks = cleanup.enter_context(closing(loader.read_pass()))
        tail, rows = [], 0
        for chunk in chunks:
            batch, start, stop, *_ = chunk
            # A bad line stops the run now, and not at some random point of the learning.
            first_bad = stop if bad_lines.skips else batch.find(BAD, start, stop)
            taken = shuffler.add(batch, start, first_bad, config.holdout_after > 0)
            on_read(batch, start, taken)
            rows += taken - start
            if taken < first_bad:
                tail = [chunk.rows(taken, stop)]
                break
            if first_bad < stop:
                bad_lines.handle(batch, first_bad)
        blocks = shuffled_blocks(shuffler)
        loader.callbacks.on_read_start(None, rows)
        for chunk in cleanup.enter_context(closing(loader.in_order(blocks, models))):
            loader.callbacks.on_batch(chunk.batch)
            yield chunk
        yield from tail
        yield from chunks
