"""A worker's place in a shard, from one merge to the next."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.loader.data_loader import Feed, Parcel
from vwlite.loader.label_preprocessor import Gate
from vwlite.options.config import Config
from vwlite.readers.shards import Shard, open_shard


class Reading:
    """One pass over a shard, which can pause after any row."""

    def __init__(self, config: Config, shard: Shard, gate: Gate) -> None:
        # Each pass reads the shard anew, and the cluster's slots are what runs side by side.
        alone = replace(config, data=(), passes=1, threads=config.threads or 1)
        self.feed = Feed(alone, open_shard(config, shard), gate, Listener())
        self.rows = 0  # handed out
        self.lines = 0  # read, which can be further on
        self.is_finished = False
        self._parcels = self.feed.read_pass(lambda _: None)  # the model changes at each pause
        self._held: Parcel | None = None

    def until(self, row: int | None) -> Iterator[tuple[Batch, int, int]]:
        """The rows before that one, or all that are left."""
        while parcel := self._held or self._next_parcel():
            batch, _, start, stop = parcel
            end = stop if row is None else min(stop, start + row - self.rows)
            self._held = parcel._replace(start=end) if end < stop else None
            self.rows += end - start
            if start < end:
                yield batch, start, end
            if self._held:
                return
        self.is_finished = True

    def _next_parcel(self) -> Parcel | None:
        if parcel := next(self._parcels, None):
            self.lines += parcel.batch.line_count
        return parcel


class Bookmark:
    """Keeps a paused Reading on its worker, for as long as the driver wants it. It only saves time:
    a copy is empty, and a task that finds it so reads its way there from the shard's start."""

    def __init__(self) -> None:
        self._reading: Reading | None = None

    def keep(self, reading: Reading) -> None:
        self._reading = None if reading.is_finished else reading

    def take(self, row: int) -> Reading | None:
        """The Reading, unless it is already past that row."""
        reading, self._reading = self._reading, None
        return reading if reading and reading.rows <= row else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Bookmark, ()
