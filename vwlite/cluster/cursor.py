"""A worker's place in a shard, from one merge to the next."""

from collections.abc import Iterator

from vwlite.callbacks import Callbacks
from vwlite.loader.chunks import Chunk
from vwlite.loader.data_loader import DataLoader
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.options.config import Config
from vwlite.readers.shards import Shard, open_shard


class ShardCursor:
    """Reads one pass over a shard, and can pause after any row."""

    def __init__(self, config: Config, shard: Shard, last_class: int, holds_out_all: bool) -> None:
        self.labels = LabelPreprocessor(config, last_class, holds_out_all)
        # Each pass reads the shard anew, and the cluster's slots are what runs side by side.
        alone = config.replace(data=(), passes=1, threads=config.threads or 1)
        loader = DataLoader(alone, open_shard(config, shard), self.labels, Callbacks())
        self.rows = 0  # yielded so far
        self.lines = 0  # read so far, which can be more
        self.is_finished = False
        self._chunks = loader.read_pass()  # the model changes at each pause
        self._held: Chunk | None = None

    def until(self, row: int | None) -> Iterator[Chunk]:
        """Yield the rows before `row`, or all that are left."""
        while chunk := self._held or self._next_chunk():
            batch, start, stop, _ = chunk
            end = stop if row is None else min(stop, start + row - self.rows)
            self._held = chunk.rows(end, stop) if end < stop else None
            self.rows += end - start
            if start < end:
                yield Chunk.of(batch).rows(start, end)
            if self._held:
                return
        self.is_finished = True

    def _next_chunk(self) -> Chunk | None:
        if chunk := next(self._chunks, None):
            self.lines += chunk.batch.line_count
        return chunk


class Bookmark:
    """Keeps a paused cursor on its worker.

    It only saves time. A copy is empty, and a task that gets one reads from the shard's start.
    """

    def __init__(self) -> None:
        self._cursor: ShardCursor | None = None

    def keep(self, cursor: ShardCursor) -> None:
        self._cursor = None if cursor.is_finished else cursor

    def take(self, row: int) -> ShardCursor | None:
        """Return the cursor, unless it is already past that row."""
        cursor, self._cursor = self._cursor, None
        return cursor if cursor and cursor.rows <= row else None

    def __reduce__(self) -> tuple[object, ...]:
        return Bookmark, ()
