"""JSON Lines, or a list of dicts, as a Table. Its columns are the keys of its first rows."""

import codecs
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, BinaryIO, cast

from vwlite.callbacks import list_names
from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError
from vwlite.core.limits import MAX_LINE_BYTES
from vwlite.options.columns import column_name, positions_by_name
from vwlite.options.config import Config
from vwlite.readers.datasets import Partition
from vwlite.readers.streams import ByteStream, reporting_damage
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.keyed_rows import (
    BY_VALUE,
    KEPT,
    NEEDED,
    OPTIONAL,
    TAKES_LISTS,
    DictRows,
    JsonRows,
    KeyedRows,
)
from vwlite.readers.tables.keys import Keys
from vwlite.readers.tables.row_objects import as_dict
from vwlite.readers.tables.table import (
    MOST_SAMPLE_BYTES,
    SAMPLE_ROWS,
    ColumnType,
    Loaders,
    MissingWords,
    Selection,
    Table,
    TableChunk,
)
from vwlite.readers.tables.values import MISSING_TEXTS, text_of, type_of
from vwlite.readers.text.framing import LineCutter

BLOCK_BYTES = 512 << 10
CHUNK_CELLS = 1 << 20  # since a short line has a cell in every column
MOST_KEYS = 10_000
TYPED_ROWS = 100  # of dicts, whose values are looked at in Python

Split = Callable[[Keys, bytes], KeyedRows]  # takes the use of each column


def uses_of(
    width: int, wanted: Selection, kept: Sequence[int] = (), needed: Collection[int] = ()
) -> bytes:
    uses = bytearray(width)
    for at, form in wanted.items():
        uses[at] = NEEDED if at in needed else OPTIONAL
        uses[at] |= TAKES_LISTS * form.takes_lists | BY_VALUE * form.by_value
    for at in kept:
        uses[at] |= KEPT
    return bytes(uses)


def chunk_of(
    rows: KeyedRows, wanted: Selection, kept: Sequence[int], missing: MissingWords | None
) -> TableChunk:
    cells = rows.columns(wanted)
    cells = missing.removed_from(cells, wanted) if missing else cells
    texts = list(rows.columns(kept).values()) if kept else ()
    return TableChunk(cells, rows.lines, rows.faults, rows.line_count, rows.size, texts)


class KeyedTable(Table):
    header: list[str]

    def __init__(self, name: str, first_rows: Split) -> None:
        found: dict[str, None] = {}

        def add(key: str) -> None:
            found[key] = None
            if len(found) > MOST_KEYS:
                raise DataError(f"{name} has more than {MOST_KEYS:,} keys, which is the limit")

        rows = first_rows(Keys([], add), b"")
        for line, column, problem in () if len(rows) else rows.faults[:1]:
            raise DataError(f"{name}:{line}:{column}: {problem}")
        self.name, self.header = name, _columns_of(list(found), first_rows)
        self.width = len(self.header)
        self._first_rows, self._has_warned = first_rows, set[str]()

    @abstractmethod
    def _splits(self, most_rows: int) -> Iterator[Split]:
        """Yield all the rows, in parts."""

    @cached_property
    def _sampled(self) -> KeyedRows:
        return self._first_rows(Keys(self.header), bytes(self.width))

    def sample(self, wanted: Selection) -> dict[int, Cells]:
        if any(form.takes_lists for form in wanted.values()):  # which `_sampled` leaves unread
            rows = self._first_rows(Keys(self.header), uses_of(self.width, wanted))
            return self._cleaned(rows.columns(wanted), wanted)
        return self._cleaned(self._sampled.columns(wanted), wanted) if wanted else {}

    def chunks(self, wanted: Selection, kept: Sequence[int] = ()) -> Loaders:
        keys, uses = Keys(self.header, self._warn_of_late_key), uses_of(self.width, wanted, kept)

        def load(split: Split) -> TableChunk:
            rows = split(keys, uses)
            if absent := [self.header[at] for at in sorted(rows.absent) if at in wanted]:
                problem = f"rows that lack the key {list_names(absent)}, which is taken as missing"
                self._warn_once("absent", f"{self.name} has {problem}")
            return chunk_of(rows, wanted, kept, self.missing)

        for split in self._splits(CHUNK_CELLS // max(self.width, 1)):
            yield partial(load, split)

    def _warn_of_late_key(self, key: str) -> None:
        problem = f"{key[:60]!r}, which its first {SAMPLE_ROWS:,} rows lack; it is passed over"
        self._warn_once("late", f"{self.name} has the key {problem}")

    def _warn_once(self, kind: str, message: str) -> None:
        if self.warn and kind not in self._has_warned:
            self._has_warned.add(kind)
            self.warn(message)


class JsonTable(KeyedTable):
    def __init__(
        self, config: Config, name: str, stream: ByteStream, partitions: Sequence[Partition] = ()
    ) -> None:
        self.name, self._stream = name, cast(BinaryIO, stream)
        self._read: deque[bytes] = deque()  # the blocks that hold the sample
        lines = size = 0
        while lines < SAMPLE_ROWS and size < MOST_SAMPLE_BYTES and (block := self._next_block()):
            self._read.append(block if size else block.removeprefix(codecs.BOM_UTF8))
            lines, size = lines + block.count(b"\n"), size + len(block)
        sample = Buffer(next(_parts(b"".join(self._read), SAMPLE_ROWS), b""))
        super().__init__(name, partial(JsonRows, text=sample))

    def _splits(self, most_rows: int) -> Iterator[Split]:
        while block := self._read.popleft() if self._read else self._next_block():
            for part in _parts(block, most_rows):
                yield partial(JsonRows, text=Buffer(part))

    def _next_block(self) -> bytes:
        with reporting_damage(self.name):
            block = self._stream.read(BLOCK_BYTES)
            rest = self._stream.readline(MAX_LINE_BYTES + 1)
        if len(rest) > MAX_LINE_BYTES:
            limit = f"the limit of {MAX_LINE_BYTES >> 20} MiB"
            raise DataError(f"{self.name}: a line is longer than {limit}; lines must end in LF")
        block += rest
        return block + b"\n" if block and not block.endswith(b"\n") else block


class DictTable(KeyedTable):
    def __init__(self, name: str, rows: list[Any]) -> None:
        self._rows = rows
        super().__init__(name, partial(DictRows, rows=rows[:SAMPLE_ROWS]))

    def column_type(self, position: int) -> ColumnType:
        return type_of(self._values.get(self.header[position]))

    @cached_property
    def _values(self) -> dict[str, object]:
        """Return a value for each key of the first rows, and not a missing one if there is any."""
        return {
            str(key): value
            for row in self._rows[:TYPED_ROWS]
            for key, value in (as_dict(row) or {}).items()
            if text_of(value) not in MISSING_TEXTS
        }

    def _splits(self, most_rows: int) -> Iterator[Split]:
        for start in range(0, len(self._rows), most_rows):
            yield partial(DictRows, rows=self._rows[start : start + most_rows])


def _columns_of(keys: list[str], first_rows: Split) -> list[str]:
    """Take keys that differ only in case or spacing as one column, unless every row has one of
    those spellings, so that some row has two."""
    names = positions_by_name(list(map(column_name, keys)))
    if len(names) == len(keys):
        return keys
    absent = first_rows(Keys(keys), bytes(len(keys))).absent
    repeats = {at for each in names.values() if absent.issuperset(each) for at in each[1:]}
    return [key for at, key in enumerate(keys) if at not in repeats]


def _parts(text: bytes, most_lines: int) -> Iterator[memoryview]:
    start = 0
    while stop := LineCutter().next_cut(text, start, most_lines):
        yield memoryview(text)[start:stop]
        start = stop
