"""Looking into input before it is read. What a look takes from a pipe is kept, to be read again."""

import io
import os
from typing import Any

from vwlite.core.files import ScratchOutput
from vwlite.readers.streams import is_rereadable, open_raw

_looked_into: dict[str, tuple[io.FileIO, ScratchOutput]] = {}


def open_to_look(path: str) -> io.RawIOBase:
    if is_rereadable(path):
        return open_raw(path)
    if path not in _looked_into:
        _looked_into[path] = open_raw(path), ScratchOutput()
    return _Replay(*_looked_into[path], keeps=True)


def open_to_read(path: str) -> io.RawIOBase:
    if path in _looked_into:
        return _Replay(*_looked_into.pop(path), keeps=False)
    return open_raw(path)


def forget_looks() -> None:
    """Let go of pipes that a failed run looked into, so that a later run does not read them."""
    while _looked_into:
        pipe, kept = _looked_into.popitem()[1]
        pipe.close()
        kept.abandon()


class _Replay(io.RawIOBase):
    def __init__(self, pipe: io.FileIO, kept: ScratchOutput, keeps: bool) -> None:
        self._pipe, self._kept, self._keeps = pipe, kept, keeps
        self._earlier = kept.reopen()
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, room: Any) -> int:
        if self._position < self._kept.size:
            count = os.preadv(self._earlier.fileno(), [room], self._position)
        else:
            count = os.readv(self._pipe.fileno(), [room])
            if self._keeps:
                self._kept.write(memoryview(room)[:count])
        self._position += count
        return count

    def close(self) -> None:
        self._earlier.close()
        if not self._keeps:
            self._pipe.close()
            self._kept.abandon()
        super().close()
