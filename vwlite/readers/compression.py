"""Decompressing input, so that it is read whole or is an error."""

import bz2
import io
import lzma
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from xopen import xopen

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

READ_BYTES = 1 << 20
INPUT_BYTES = 16 << 10  # what is left of them is copied at the end of each stream

Decompressor = bz2.BZ2Decompressor | lzma.LZMADecompressor


def open_compressed(file: io.RawIOBase) -> io.BufferedIOBase:
    """Return the decompressed content of a gzip, bzip2, xz or Zstandard file."""
    buffered = io.BufferedReader(file, READ_BYTES)
    if not buffered.peek(1):
        raise EOFError("it has no bytes at all")  # gzip would take that for an empty text
    opened = xopen(buffered, "rb", threads=0)
    # These two readers stop silently at the first later stream that they cannot decode.
    if isinstance(opened, lzma.LZMAFile):
        streams = _ConcatenatedStreams(buffered, lzma.LZMADecompressor, padding=b"\0")
    elif isinstance(opened, bz2.BZ2File):
        streams = _ConcatenatedStreams(buffered, bz2.BZ2Decompressor, padding=b"")
    else:
        return cast(io.BufferedIOBase, opened)
    return io.BufferedReader(streams)


class _ConcatenatedStreams(io.RawIOBase):
    """Reads compressed streams one after another. Only `padding` bytes may lie between them."""

    def __init__(
        self, file: io.BufferedIOBase, decompressor: Callable[[], Decompressor], padding: bytes
    ) -> None:
        self._file = file
        self._new_decompressor = decompressor
        self._padding = padding
        self._decompressor = decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, room: "WriteableBuffer") -> int:
        view = memoryview(room)
        while True:
            data = b""
            if self._decompressor.eof:
                if not (data := self._start_of_next_stream()):
                    return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (data := self._file.read1(INPUT_BYTES)):
                raise EOFError("it ends in the middle of a compressed stream")
            if content := self._decompressor.decompress(data, len(view)):
                view[: len(content)] = content
                return len(content)

    def _start_of_next_stream(self) -> bytes:
        start = self._decompressor.unused_data.lstrip(self._padding)
        while not start and (more := self._file.read1(INPUT_BYTES)):
            start = more.lstrip(self._padding)
        return start
