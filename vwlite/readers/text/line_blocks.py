"""Cutting text into blocks of whole lines, which can then be parsed in any order."""

import io
import os
import stat
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.limits import MAX_LINE_BYTES
from vwlite.options.config import Config
from vwlite.readers.blocks import Block, BrokenInput
from vwlite.readers.streams import decompressed, display_name, is_compressed, open_raw
from vwlite.readers.text.lines import LineParser

BLOCK_BYTES = 512 << 10  # smaller costs more Python; larger overflows a core's own cache
PROBE_BYTES = 4 << 10
PARSER_SETTINGS = ("hash", "hash_seed", "affix", "redefine", "label_names", "wants_names")
_TOO_LONG = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB; lines must end in LF"

Text = Callable[[], Buffer]


def block_bytes(config: Config) -> int:
    """Less where a row expands, since the examples of several blocks are held at once."""
    expands = config.quadratic or config.cubic or config.interactions or config.cross
    return BLOCK_BYTES // 3 if expands else BLOCK_BYTES


class LineReader:
    """A Reader of files whose every line is an example."""

    def __init__(self, config: Config, paths: list[str], parser: LineParser) -> None:
        self.names = [display_name(path) for path in paths]
        self.settings: dict[str, Any] = {name: getattr(config, name) for name in PARSER_SETTINGS}
        self.settings["parser"] = type(parser).__name__
        if config.label_words:
            self.settings["label_words"] = config.label_words
        self.layout: dict[str, Any] | None = None
        self._paths = paths
        self._compressed = config.compressed
        self._block_bytes = block_bytes(config)
        self._parser = parser

    def blocks(self) -> Iterator[Block]:
        for source, path in enumerate(self._paths):
            with open_raw(path) as file:
                packed, before = self._compressed or is_compressed(path), 0
                shared = not packed and _is_plain_file(file)
                for number, text in enumerate(self._texts(source, file, packed, shared)):
                    size = file.tell() - before if packed and file.seekable() else None
                    before += size or 0
                    parse = partial(self._parse, source, text, number == 0, size)
                    yield Block(parse, source, is_unread=shared)

    def _texts(self, source: int, file: io.FileIO, packed: bool, shared: bool) -> Iterator[Text]:
        if shared:
            stop = os.fstat(file.fileno()).st_size
            return SharedFile(source, file.fileno()).texts(file.tell(), stop, self._block_bytes)
        open_stream = partial(decompressed, file) if packed else lambda: file
        return _streamed(source, open_stream, self._block_bytes)

    def _parse(self, source: int, text: Text, first: bool, packed_size: int | None) -> Batch:
        block = text()
        if first and bytes(memoryview(block)[:2]) in (b"\xff\xfe", b"\xfe\xff"):
            raise BrokenInput(source, "the text is UTF-16; save it as UTF-8")
        batch = self._parser.parse(block)
        if packed_size is not None:
            batch.byte_count = packed_size
        return batch


def _is_plain_file(file: io.FileIO) -> bool:
    status = os.fstat(file.fileno())
    return stat.S_ISREG(status.st_mode) and status.st_size > 0


class SharedFile:
    """A regular file that each thread reads its own blocks from, straight into its own cache."""

    def __init__(self, source: int, descriptor: int) -> None:
        self._source = source
        self._descriptor = os.dup(descriptor)

    def __del__(self) -> None:
        os.close(self._descriptor)  # only now has the last block been read

    def texts(self, start: int, stop: int, size: int) -> Iterator[Text]:
        while start < stop:
            end = stop if stop - start <= size else self._block_end(start, stop, size)
            yield partial(self.read, start, end)
            start = end

    def _block_end(self, start: int, stop: int, size: int) -> int:
        """The last line end within a block's length; if there is none, the first beyond it."""
        for end in range(start + size, start, -PROBE_BYTES):
            probe = max(start, end - PROBE_BYTES)
            if found := self.read(probe, end).end_of_lines():
                return probe + found
        limit = min(stop, start + MAX_LINE_BYTES + 1)
        for at in range(start + size, limit, size):
            if found := bytes(self.read(at, min(at + size, limit))).find(b"\n") + 1:
                return at + found
        if stop - start > MAX_LINE_BYTES:
            raise BrokenInput(self._source, _TOO_LONG)
        return stop

    def read(self, start: int, stop: int) -> Buffer:
        content = Buffer()
        content.resize(stop - start)
        try:
            count = os.preadv(self._descriptor, [content], start)
        except OSError as error:
            raise BrokenInput(self._source, f"cannot be read: {error.strerror}") from error
        if count < stop - start:
            raise BrokenInput(self._source, "the file became shorter while it was being read")
        return content


def _streamed(source: int, open_stream: Callable[[], Any], size: int) -> Iterator[Text]:
    """Hands on whole lines as soon as they come, so that a live pipe is answered at once."""
    stream: io.RawIOBase = _guarded(source, open_stream)
    text = Buffer()
    while True:
        filled = len(text)
        if filled > MAX_LINE_BYTES:
            raise BrokenInput(source, _TOO_LONG)
        text.resize(min(filled + size, MAX_LINE_BYTES + 1))
        with memoryview(text)[filled:] as room:
            count = _guarded(source, partial(stream.readinto, room))
        if count is None:
            raise BrokenInput(source, "cannot be read: it is in non-blocking mode")
        text.resize(filled + count)
        end = text.end_of_lines(filled) if count else filled
        if end:
            lines, text = text, Buffer(memoryview(text)[end:])
            lines.resize(end)
            yield lambda lines=lines: lines  # type: ignore[misc]
        if not count:
            return


def _guarded(source: int, read: Callable[[], Any]) -> Any:
    try:
        return read()
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has error types of its own
        raise BrokenInput(source, f"the input is truncated or damaged ({error})") from error
