"""The cache file: parsed rows, which read back many times faster than text.

After the magic bytes come records: a size, a CRC-32 and that many bytes. The first is a JSON
header, the last is empty, and each one between is an encoded batch. A record's CRC is seeded with
its number, so no record can be lost or moved unnoticed.

If the header has `numbered_bits`, the first batches are numbered, as `numbering.pyx` describes.
After the empty record there is then one with the numbering's hashes, and last of all come that
record's offset and the count of the numbered batches, which seeds its CRC.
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
from vwlite.core.table import WeightTable
from vwlite.core.typing import Any, BinaryIO
from vwlite.readers.blocks import Block, DamagedCache
from vwlite.readers.codec import decode, encode
from vwlite.readers.numbering import NumberingEncoder, decode_numbered
from vwlite.readers.text.line_blocks import SharedFile

MAGIC = b"vwlite cache\n"
VERSION = 2  # it only adds to what the rows of version 1 can say
_RECORD = struct.Struct("<QI")
_ENDING = struct.Struct("<QI")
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
    def __init__(
        self, output: Output, header: dict[str, Any], table: WeightTable | None = None
    ) -> None:
        """Number the batches for tables like this one, as long as it would stay packed."""
        self._output = output
        self._records = self._numbered = 0
        self._numbering = NumberingEncoder(table.bits) if table else None
        self._most_numbers = table.most_packed if table else 0
        numbered = {"numbered_bits": table.bits} if table else {}
        output.write(MAGIC)
        self._add(Buffer(json.dumps({"version": VERSION, **header, **numbered}).encode()))

    def add(self, batch: Batch) -> None:
        if self._numbering is not None and self._numbering.count < self._most_numbers:
            self._add(self._numbering.encode(batch))
            self._numbered += 1
        else:
            self._add(encode(batch))

    def finish(self) -> None:
        self._add(Buffer())
        if self._numbering is not None:
            ending = _ENDING.pack(self._output.size, self._numbered)
            self._write(self._numbering.first_hashes, self._numbered)
            self._output.write(ending)

    def _add(self, content: Buffer) -> None:
        self._records += 1
        self._write(content, self._records)

    def _write(self, content: Buffer, seed: int) -> None:
        self._output.write(_RECORD.pack(len(content), crc32(memoryview(content), seed)))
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
        self._first_hashes = Buffer()
        self._end_of_batches, self._numbered = self.size, 0
        if bits := self.header.get("numbered_bits"):
            self._read_numbering(bits)

    def _read_numbering(self, bits: object) -> None:
        ending = self.size - _ENDING.size
        self._end_of_batches, self._numbered = _ENDING.unpack(self._file.read(ending, self.size))
        start, size, checksum = self._locate(self._end_of_batches, _MAX_RECORD_BYTES)
        if start + size != ending or size % 4 or not (isinstance(bits, int) and 0 < bits <= 32):
            raise self._damaged("its end is not as it was written")
        self._first_hashes = self._read(self._numbered, start, size, checksum)

    def suits(self, table: WeightTable) -> bool:
        """Return whether the numbers can be the places in a packed table, which takes them on."""
        has_room = len(self._first_hashes) // 4 + 1 < table.most_packed  # or it would turn dense
        is_alike = self.header.get("numbered_bits") == table.bits
        return is_alike and has_room and table.adopt(self._first_hashes)

    def blocks(self, as_places: bool = False) -> Iterator[Block]:
        """Yield the blocks. Their batches hold places, and no hashes, if they are `as_places`."""
        offset, number = self._first_batch, 2
        while True:
            start, size, checksum = self._locate(offset, _MAX_RECORD_BYTES)
            if size == 0:
                break
            load = partial(self._load, as_places, number, start, size, checksum)
            yield Block(load, None, is_unread=True)
            offset, number = start + size, number + 1
        if checksum != crc32(b"", number) or start != self._end_of_batches:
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

    def _load(self, as_places: bool, number: int, start: int, size: int, checksum: int) -> Batch:
        content = self._read(number, start, size, checksum)
        try:
            if number - 2 < self._numbered:
                return decode_numbered(content, len(self.names), self._first_hashes, as_places)
            return decode(content, len(self.names))
        except ValueError as error:
            raise self._damaged(str(error)) from None

    def _damaged(self, why: str) -> DamagedCache:
        return DamagedCache(f"the cache {self._name} is damaged: {why}")
