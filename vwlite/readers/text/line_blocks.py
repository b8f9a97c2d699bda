"""Cutting text into blocks of whole lines, which can then be parsed in any order."""

import io
import os
import stat
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.limits import MAX_LINE_BYTES
from vwlite.options.config import Config
from vwlite.readers import streams
from vwlite.readers.blocks import Block, BrokenInput, Reader
from vwlite.readers.formats import common_settings
from vwlite.readers.replay import Replays
from vwlite.readers.settings import ParserSettings
from vwlite.readers.text.framing import LineCutter
from vwlite.readers.text.lines import LineParser
from vwlite.registry import load
from vwlite.registry.readers import ReaderSpec

BLOCK_BYTES = 2 << 20  # smaller costs more Python, and larger more memory
PROBE_BYTES = 4 << 10
_CHUNK_BYTES, _ROW_BYTES, _FEATURE_BYTES = 3 << 20, 120, 12  # of memory, once parsed and prepared
CACHED_SETTINGS = ("hash", "hash_seed", "affix", "redefine", "label_names")
_TOO_LONG = (
    f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB; lines must end in LF, "
    "and an example of several lines in an empty one"
)

Opener = Callable[[str], io.RawIOBase]


def block_bytes(config: Config) -> int:
    """Return a block's size, which is less if rows expand, since several are held at once."""
    interactions = (*config.quadratic, *config.cubic, *config.interactions, *config.cross)
    if any(":" in interaction for interaction in interactions):
        return max(BLOCK_BYTES // 8, 1)
    if config.task.has_actions:
        return max(BLOCK_BYTES // 5, 1)
    return BLOCK_BYTES // 3 if interactions else BLOCK_BYTES


def _fitted(size: int, sample: Buffer) -> int:
    """Return a smaller size for text of short tokens or lines, whose rows take more memory."""
    text = bytes(memoryview(sample)[:PROBE_BYTES])
    memory = _FEATURE_BYTES * text.count(b" ") + _ROW_BYTES * text.count(b"\n")
    return min(size, max(BLOCK_BYTES // 4, 1, _CHUNK_BYTES * len(text) // max(memory, 1)))


def build_parser(
    config: Config, spec: ReaderSpec, callbacks: Callbacks | None = None
) -> tuple[LineParser, LineCutter]:
    """Return the parser of a format of lines, and the cutter of its framing."""
    parser = load(spec.parser)(ParserSettings.of(config))
    if callbacks and config.columns:
        from vwlite.readers.text.namespace_check import NamespaceCheck  # few runs need it

        parser = NamespaceCheck(parser, config, callbacks.warn)
    return parser, load(spec.framing.cutter)()


class LineReader(Reader):
    """Reads files in a format of lines."""

    def __init__(
        self,
        config: Config,
        paths: list[str],
        spec: ReaderSpec,
        opener: Opener = streams.open_raw,
        callbacks: Callbacks | None = None,
    ) -> None:
        self._config, self._paths, self._opener = config, paths, opener
        self._parser, self._cutter = build_parser(config, spec, callbacks)
        self.names = list(map(streams.display_name, paths))
        self.settings = {name: getattr(config, name) for name in CACHED_SETTINGS}
        self.settings |= common_settings(config)
        self.settings["parser"] = spec.parser.rpartition(":")[2]
        if config.label_words:
            self.settings["label_words"] = config.label_words

    def blocks(self) -> Iterator[Block]:
        for source, path in enumerate(self._paths):
            with self._opener(path) as file:
                yield from self._blocks(
                    source, file, self._config.compressed or streams.is_compressed(path)
                )

    def _blocks(self, source: int, file: io.RawIOBase, compressed: bool) -> Iterator[Block]:
        size, encoding = block_bytes(self._config), self._config.encoding
        if not (compressed or encoding) and (file_size := _size_if_regular(file)):
            shared = SharedFile(source, file.fileno())
            start, stop = self._config.byte_range or (file.tell(), file_size)
            opening = shared.read(start, min(start + PROBE_BYTES, max(start, stop)))
            _refuse_utf16(source, opening)
            for block in shared.ranges(self._cutter, start, stop, _fitted(size, opening)):
                yield Block(partial(shared.parse, self._parser, *block), source, is_unread=True)
            return
        before = 0
        texts = _streamed(self._cutter, source, file, compressed, encoding, size)
        for number, text in enumerate(texts):
            if number == 0:
                _refuse_utf16(source, text)
            stored_size = file.tell() - before if compressed and file.seekable() else None
            before += stored_size or 0
            yield Block(partial(self._parse, text, stored_size), source)

    def _parse(self, text: Buffer, stored_size: int | None) -> Batch:
        batch = self._parser.parse(text)
        if stored_size is not None:
            batch.byte_count = stored_size
        return batch


def _size_if_regular(file: io.RawIOBase) -> int:
    status = os.fstat(file.fileno()) if isinstance(file, io.FileIO) else None
    return status.st_size if status and stat.S_ISREG(status.st_mode) else 0


def _refuse_utf16(source: int, text: Buffer) -> None:
    if bytes(memoryview(text)[:2]) in (b"\xff\xfe", b"\xfe\xff"):
        raise BrokenInput(source, "the text is UTF-16; give --encoding utf-16")


class SharedFile:
    """Lets each thread read its own blocks of a regular file, straight into its core's cache."""

    def __init__(self, source: int, descriptor: int) -> None:
        self._source = source
        self._descriptor = os.dup(descriptor)

    def __del__(self) -> None:
        os.close(self._descriptor)  # only now has the last block been read

    def ranges(
        self, cutter: LineCutter, start: int, stop: int, size: int
    ) -> Iterator[tuple[int, int]]:
        while start < stop:
            end = stop if stop - start <= size else self._block_end(cutter, start, stop, size)
            yield start, end
            start = end

    def _block_end(self, cutter: LineCutter, start: int, stop: int, size: int) -> int:
        """Return the last cut within a block's size or, if there is none, the first beyond it."""
        for end in range(start + size, start, -PROBE_BYTES):
            probe = max(start, end - PROBE_BYTES)
            if found := cutter.last_cut(self.read(probe, end)):
                return probe + found
        limit = min(stop, start + MAX_LINE_BYTES + 1)
        for at in range(start + size, limit, size):
            if found := cutter.next_cut(bytes(self.read(at, min(at + size, limit)))):
                return at + found
        if stop - start > MAX_LINE_BYTES:
            raise BrokenInput(self._source, _TOO_LONG)
        return stop

    def read(self, start: int, stop: int) -> Buffer:
        content = Buffer()
        content.resize(stop - start)
        try:
            if os.preadv(self._descriptor, [content], start) < stop - start:
                raise EOFError
        except (OSError, EOFError) as error:
            raise self._broken(error) from error
        return content

    def parse(self, parser: LineParser, start: int, stop: int) -> Batch:
        try:
            return parser.parse_file(self._descriptor, start, stop)
        except (OSError, EOFError) as error:
            raise self._broken(error) from error

    def _broken(self, error: OSError | EOFError) -> BrokenInput:
        if isinstance(error, OSError):
            return BrokenInput(self._source, f"cannot be read: {error.strerror}")
        return BrokenInput(self._source, "the file became shorter while it was being read")


def previewed_lines(
    config: Config, replays: Replays, paths: Sequence[str]
) -> Generator[bytes, None, None]:
    """Yield the text of some input, in whole lines, and leave it to be read from its start."""
    for path in paths:
        compressed = config.compressed or streams.is_compressed(path)
        with replays.preview(path) as file:
            try:
                texts = _streamed(LineCutter(), 0, file, compressed, config.encoding, BLOCK_BYTES)
                yield from map(bytes, texts)
            except BrokenInput as error:
                raise DataError(f"{streams.display_name(path)}: {error}") from error


def first_lines(config: Config, replays: Replays, paths: Sequence[str]) -> bytes:
    """Return the start of the first file that has more than blanks there."""
    for path in paths:
        with closing(previewed_lines(config, replays, [path])) as texts:
            if (text := next(texts, b"")).strip():
                return text
    return b""


def _streamed(
    cutter: LineCutter, source: int, file: io.RawIOBase, compressed: bool, encoding: str, size: int
) -> Iterator[Buffer]:
    """Yield whole lines as soon as they come, so that a live pipe is answered at once."""
    guard = partial(streams.reporting_damage, "the input", partial(BrokenInput, source))
    with guard():
        stream = streams.as_utf8(streams.decompressed(file) if compressed else file, encoding)
    text, wanted = Buffer(), _fitted(size, Buffer())
    while (filled := len(text)) <= MAX_LINE_BYTES:
        with guard():
            count = streams.read_more(stream, text, min(wanted, MAX_LINE_BYTES + 1 - filled))
        if count is None:
            raise BrokenInput(source, "cannot be read: it is in non-blocking mode")
        if end := cutter.last_cut(text, filled) if count else filled:
            lines, text = text, Buffer(memoryview(text)[end:])
            lines.resize(end)
            wanted = _fitted(size, lines)
            yield lines
        if not count:
            return
    raise BrokenInput(source, _TOO_LONG)
