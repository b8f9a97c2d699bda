"""The compressor for each suffix, at a quick level, since a higher one would outlast predicting.

xopen has them all, but importing it adds half to the time of a short run.
"""

import sys
from collections.abc import Callable

from vwlite.core.typing import Protocol


class Compressor(Protocol):
    def compress(self, content: memoryview, /) -> bytes: ...

    def flush(self) -> bytes:
        """Return the end of the stream."""


def _gzip() -> Compressor:
    from isal import isal_zlib

    # Among digits, a far match costs more time and bits than it saves, so the window is 8 KiB.
    return isal_zlib.compressobj(1, wbits=16 + 13)  # 16 asks for gzip's framing


def _bzip2() -> Compressor:
    import bz2

    return bz2.BZ2Compressor(1)


def _xz() -> Compressor:
    import lzma

    return lzma.LZMACompressor(preset=0)


def _zstandard() -> Compressor:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    names = zstd.CompressionParameter  # a small window stays in the cache, and rows are short
    return zstd.ZstdCompressor(options={names.compression_level: 1, names.window_log: 17})


COMPRESSORS: dict[str, Callable[[], Compressor]] = {
    ".gz": _gzip,
    ".bz2": _bzip2,
    ".xz": _xz,
    ".zst": _zstandard,
}
