"""--shuffle: a pass in a new random order, after the gate has fixed the holdout set."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.faults import locate_fault
from vwlite.core.files import ScratchOutput
from vwlite.loader.data_loader import Feed, Parcel, Parcels, Prepare, Watcher
from vwlite.loader.shuffler import Shuffler
from vwlite.options.config import Config
from vwlite.readers.blocks import Block
from vwlite.readers.codec import decode
from vwlite.readers.text.line_blocks import SharedFile

PILE_BYTES = 16 << 20


class _Spill:
    """The piles, end to end in one temporary file, which is made only if there are any."""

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


def shuffled_pass(
    feed: Feed, prepare: Prepare, config: Config, number: int, listener: Listener, on_read: Watcher
) -> Parcels:
    """The rows of --holdout_after stay last, so that they still measure the finished pass.
    `on_read` is told of the others as they are taken in, in the input's order."""
    with ExitStack() as cleanup:
        shuffler = Shuffler(
            (config.random_seed + (number << 32)) % 2**64, PILE_BYTES, _Spill(cleanup)
        )
        parcels = cleanup.enter_context(closing(feed.read_pass(lambda _: None)))
        tail, rows = [], 0
        for parcel in parcels:
            batch, _, start, stop = parcel
            # A bad line stops the run now, and not at some random point of the learning.
            sound = stop if config.skip_bad_lines else _first_bad_line(batch, start, stop)
            taken = shuffler.add(batch, start, sound, config.holdout_after > 0)
            on_read(batch, start, taken)
            rows += taken - start
            if taken < sound:
                tail = [parcel._replace(start=taken)]
                break
            if sound < stop:
                fault = batch.describe(sound)["fault"]
                raise DataError(locate_fault(batch, sound, fault, feed.names))
        blocks = (Block(partial(decode, block), None) for block in shuffler.blocks())
        listener.began_reading(None, rows)
        for batch, prepared in cleanup.enter_context(closing(feed.in_order(blocks, prepare))):
            listener.has_read(batch)
            yield Parcel(batch, prepared, 0, len(batch))
        for rest in (tail, parcels):
            for parcel in rest:
                yield parcel._replace(prepared=prepare(parcel.batch))


def _first_bad_line(batch: Batch, row: int, stop: int) -> int:
    while (row := batch.next_event(row, stop)) < stop and not batch.describe(row)["fault"]:
        row += 1
    return row
