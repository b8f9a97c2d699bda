"""Reading a pipe twice: what a preview takes from it is kept in a temporary file, and replayed."""

import io
import os

from vwlite.core.files import ScratchOutput
from vwlite.core.typing import TYPE_CHECKING
from vwlite.readers.streams import is_rereadable, open_raw

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class Replays:
    """Holds the pipes that one job has previewed, until it reads them."""

    def __init__(self) -> None:
        self._pipes: dict[str, tuple[io.FileIO, ScratchOutput]] = {}

    def preview(self, path: str) -> io.RawIOBase:
        """Open input so that it can be opened from its start again."""
        if is_rereadable(path):
            return open_raw(path)
        if path not in self._pipes:
            self._pipes[path] = open_raw(path), ScratchOutput()
        return _Replay(*self._pipes[path], is_last=False)

    def open(self, path: str) -> io.RawIOBase:
        """Open input for the last time."""
        if path in self._pipes:
            return _Replay(*self._pipes.pop(path), is_last=True)
        return open_raw(path)

    def previewing(self) -> "Replays":
        """Return a view of the same pipes, whose `open` only previews them."""
        return _Previewing(self._pipes)

    @property
    def holds_input(self) -> bool:
        return bool(self._pipes)

    def close(self) -> None:
        """Close the pipes that were previewed but never read."""
        for pipe, kept in self._pipes.values():
            pipe.close()
            kept.abandon()


class _Previewing(Replays):
    def __init__(self, pipes: dict[str, tuple[io.FileIO, ScratchOutput]]) -> None:
        self._pipes = pipes

    def open(self, path: str) -> io.RawIOBase:
        return self.preview(path)


class _Replay(io.RawIOBase):
    def __init__(self, pipe: io.FileIO, kept: ScratchOutput, is_last: bool) -> None:
        self._pipe, self._kept, self._is_last = pipe, kept, is_last
        self._earlier = kept.reopen()
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, room: "WriteableBuffer") -> int:
        if self._position < self._kept.size:
            count = os.preadv(self._earlier.fileno(), [room], self._position)
        else:
            count = os.readv(self._pipe.fileno(), [room])
            if not self._is_last:
                self._kept.write(memoryview(room)[:count])
        self._position += count
        return count

    def close(self) -> None:
        self._earlier.close()
        if self._is_last:
            self._pipe.close()
            self._kept.abandon()
        super().close()
