"""The cache file: parsed rows, which read back many times faster than text.

After the magic bytes come records: a size, a CRC-32 and that many bytes. The first is a JSON
header, the last is empty, and each one between is an encoded batch. A record's CRC is seeded with
its number, so no record can be lost or moved unnoticed.
"""

import json
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from isal.isal_zlib import crc32

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.files import Output
from vwlite.core.limits import MAX_HEADER_BYTES
from vwlite.core.typing import Any, BinaryIO
from vwlite.readers.blocks import Block, DamagedCache
from vwlite.readers.codec import decode, encode
from vwlite.readers.text.line_blocks import SharedFile

MAGIC = b"vwlite cache\n"
VERSION = 2  # it only adds to what the rows of version 1 can say
_RECORD = struct.Struct("<QI")
_MAX_RECORD_BYTES = 1 << 31


def is_cache(path: str) -> bool:
    """Return whether a file is a cache or the start of one, and so may be replaced."""
    with open(path, "rb") as file:
        return MAGIC.startswith(file.read(len(MAGIC)))


def read_settings(path: str) -> dict[str, Any]:
    """Return the settings that shaped a cache, or none if it cannot be read."""
    with suppress(OSError, DataError, KeyError, TypeError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return dict(CacheReader(file, path).header["settings"])
    return {}


class CacheWriter:
    def __init__(self, output: Output, header: dict[str, Any]) -> None:
        self._output = output
        self._records = 0
        output.write(MAGIC)
        self._add(Buffer(json.dumps({"version": VERSION, **header}).encode()))

    def add(self, batch: Batch) -> None:
        self._add(encode(batch))

    def finish(self) -> None:
        self._add(Buffer())

    def _add(self, content: Buffer) -> None:
        self._records += 1
        self._output.write(_RECORD.pack(len(content), crc32(memoryview(content), self._records)))
        self._output.write(content)
        self._output.flush()  # so that a failed write costs a partial cache no earlier record


class CacheReader:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._name = name
        self._file = SharedFile(0, file.fileno())
        self.size = os.fstat(file.fileno()).st_size
        start, size, checksum = self._locate(len(MAGIC), MAX_HEADER_BYTES)
        self._first_batch = start + size
        try:
            self.header: dict[str, Any] = json.loads(bytes(self._read(1, start, size, checksum)))
            version, self.names = self.header["version"], list(map(str, self.header["names"]))
        except (ValueError, KeyError, TypeError, RecursionError):
            raise self._damaged("its header cannot be read") from None
        if version not in (1, VERSION) or bytes(self._file.read(0, len(MAGIC))) != MAGIC:
            raise self._damaged("it is of another format version")

    def blocks(self) -> Iterator[Block]:
        offset, number = self._first_batch, 2
        while True:
            start, size, checksum = self._locate(offset, _MAX_RECORD_BYTES)
            if size == 0:
                break
            yield Block(partial(self._load, number, start, size, checksum), None, is_unread=True)
            offset, number = start + size, number + 1
        if checksum != crc32(b"", number) or start != self.size:
            raise self._damaged("its end is not as it was written")

    def _locate(self, offset: int, most: int) -> tuple[int, int, int]:
        start = offset + _RECORD.size
        if start > self.size:
            raise self._damaged("it is cut short")
        size, checksum = _RECORD.unpack(self._file.read(offset, start))
        if size > min(self.size - start, most):
            raise self._damaged("it is cut short, or claims more than it holds")
        return start, size, checksum

    def _read(self, number: int, start: int, size: int, checksum: int) -> Buffer:
        content = self._file.read(start, start + size)
        if crc32(memoryview(content), number) != checksum:
            raise self._damaged("a checksum does not match")
        return content

    def _load(self, number: int, start: int, size: int, checksum: int) -> Batch:
        content = self._read(number, start, size, checksum)
        try:
            return decode(content, len(self.names))
        except ValueError as error:
            raise self._damaged(str(error)) from None

    def _damaged(self, why: str) -> DamagedCache:
        return DamagedCache(f"the cache {self._name} is damaged: {why}")
