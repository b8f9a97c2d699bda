"""Opening a path, or standard input, as bytes."""

import fcntl
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.paths import check_is_local
from vwlite.core.typing import Any, Protocol

STANDARD_INPUT = "-"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
PIPE_BYTES = 1 << 20


class ByteStream(Protocol):
    def readinto(self, room: memoryview, /) -> int | None: ...


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_INPUT else path


def is_rereadable(path: str) -> bool:
    return path not in (STANDARD_INPUT, "/dev/stdin") and os.path.isfile(path)


def can_read_again(paths: list[str]) -> bool:
    return all(map(is_rereadable, paths))


def is_compressed(path: str) -> bool:
    return path.lower().endswith(COMPRESSED_SUFFIXES)


def check_readable(*paths: str) -> None:
    """Refuse a file that cannot be opened now, and not after those before it have been learned."""
    for path in paths:
        if path != STANDARD_INPUT and (
            not os.path.exists(path) or os.path.isdir(path) or is_rereadable(path)
        ):
            open_raw(path).close()


def open_raw(path: str) -> io.FileIO:
    """Open a file unbuffered, so that a read from a pipe returns what has come so far."""
    check_is_local(path)
    try:
        file = io.FileIO(os.dup(0) if path == STANDARD_INPUT else path)
    except OSError as error:
        raise DataError(f"cannot read {display_name(path)}: {error.strerror}") from error
    if stat.S_ISFIFO(os.fstat(file.fileno()).st_mode) and sys.platform == "linux":
        with suppress(OSError):  # only a speed-up, which a user's quota may not allow
            fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return file


def decompressed(file: io.RawIOBase) -> ByteStream:
    from vwlite.readers.compression import open_compressed  # slower to import than a small job

    return open_compressed(file)


def as_utf8(stream: ByteStream, encoding: str) -> ByteStream:
    """Return the text of a stream that has an --encoding, as UTF-8."""
    return io.BufferedReader(_Recoded(stream, encoding)) if encoding else stream


class _Recoded(io.RawIOBase):
    def __init__(self, stream: Any, encoding: str) -> None:
        self._text = io.TextIOWrapper(stream, encoding, newline="")

    def readable(self) -> bool:
        return True

    def readinto(self, room: Any) -> int:
        content = self._text.read(len(room) // 4).encode()  # a character takes up to four bytes
        room[: len(content)] = content
        return len(content)


def read_more(stream: ByteStream, text: Buffer, size: int) -> int | None:
    """Append up to `size` bytes. Return their number, or None if reading would block."""
    filled = len(text)
    text.resize(filled + size)
    with memoryview(text)[filled:] as room:
        count = stream.readinto(room)
    text.resize(filled + (count or 0))
    return count


@contextmanager
def reporting_damage(
    name: str,
    error_type: Callable[[str], Exception] = DataError,
    state: str = "truncated or damaged",
) -> Iterator[None]:
    """Report whatever goes wrong in reading or decompressing as damage to the named input."""
    try:
        yield
    except MemoryError:
        raise
    except UnicodeError as error:
        raise error_type(f"{name} is not in the --encoding given ({error})") from error
    except Exception as error:  # each decompressor has error types of its own
        raise error_type(f"{name} is {state} ({error})") from error


def standard_input_has_data() -> bool:
    """Return whether standard input holds anything. This waits for a pipe to fill or close."""
    try:
        status = os.fstat(0)
    except OSError:
        return False
    if not stat.S_ISFIFO(status.st_mode):
        return stat.S_ISREG(status.st_mode) and status.st_size > 0
    import select  # most runs need not import these
    import termios

    select.select([0], [], [])
    return any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))
