"""What CSV, Parquet and data frames have in common, once they are open."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from vwlite.core.buffer import Buffer
from vwlite.options.config import Config
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.displayed import DecimalMark
from vwlite.readers.tokens.vocabulary import Vocabulary

SAMPLE_ROWS = 10_000
MOST_SAMPLE_BYTES = 64 << 20
USES_OF_LISTS = (
    "a list that has only texts and numbers can be a column of --text, or the label "
    "of --multilabel_oaa"
)
IN_THE_INDEX = "is in the frame's index, so give what reset_index() returns"
SAVE_LINE = "save"  # in place of a problem, for a line that is that command


class ReadAs(NamedTuple):
    as_numbers: bool
    by_value: bool = False  # without regard to its type's unit, scale or exponents
    takes_lists: bool = False  # each as a JSON array, with no escapes but \" and \\
    is_label: bool = False


AS_NUMBERS, AS_TEXT = ReadAs(as_numbers=True), ReadAs(as_numbers=False)
Selection = Mapping[int, ReadAs]  # by the column's position


class ColumnType(NamedTuple):
    holds_numbers: bool | None  # None if only its cells can tell
    holds_strings: bool = False  # plain ones, and not categories
    has_scale: bool = False  # as decimals have
    has_unit: bool = False  # as durations and periods have
    exact_up_to: float = math.inf  # beyond which floats cannot tell whole numbers apart


class TableChunk(NamedTuple):
    """Holds consecutive rows, column by column."""

    cells: dict[int, Cells]  # by the column's position
    lines: Buffer  # uint32: where each row is in the chunk, from 1
    faults: list[tuple[int, int, str]]  # line, column and problem, of rows that have no cells
    line_count: int
    byte_count: int
    kept: Sequence[Cells] = ()  # those of --with_columns, as text


Loaders = Iterator[Callable[[], TableChunk]]


class Layout(NamedTuple):
    """A checkpoint of a stream stores these fields, which say how a CSV file is written."""

    separator: str = ","
    quotes: bool = True
    width: int = 0
    header: list[str] | None = None
    title_lines: int = 0
    lines_above_rows: int = 0
    header_line: str = ""  # the last of those
    is_aligned: bool = False  # any number of spaces part the cells


def missing_numbers(config: Config) -> list[float]:
    words = (word.strip() for word in config.missing)
    return [float(word) for word in words if re.fullmatch(r"-?\d+(\.\d+)?", word)]


def _with_places(word: str) -> list[str]:
    """Return a whole number with some decimal places. Three could also be thousands."""
    if not word.removeprefix("-").isdigit():
        return []
    return [word + mark + "0" * places for mark in ".," for places in (1, 2, 4, 5, 6)]


class MissingWords:
    """The words of --missing. A label that is one of the model's words is never missing."""

    def __init__(self, config: Config, mark: DecimalMark | None = None) -> None:
        """Until the `mark` is known, other spellings of a number stay, as they may show it."""
        self._mark = mark
        words = [word.strip() for word in config.missing]
        spellings = {*words, *(word.removesuffix(".0") for word in words)}
        in_label = spellings.union(*map(_with_places, spellings))  # which may be read as words
        self._in_label = Vocabulary(list(in_label.difference(config.known_labels)))
        self._in_others = Vocabulary(list(spellings))
        self._numbers = missing_numbers(config)

    def removed_from(self, cells: dict[int, Cells], wanted: Selection) -> dict[int, Cells]:
        return {at: self._without(cells[at], form) for at, form in wanted.items()}

    def _without(self, cells: Cells, form: ReadAs) -> Cells:
        words = self._in_label if form.is_label else self._in_others
        return cells.without(words, self._numbers, self._mark if form.as_numbers else None)


class Table(ABC):
    name: str  # for messages
    header: list[str] | None
    width: int = 0  # 0 if the input is empty
    layout: Layout | None = None  # only text has one, and its columns have no types
    incidental: Collection[int] = ()  # the columns that are dropped unless an option names them
    index: Collection[str] = ()  # the names in a pandas index; a frame's own is not read
    missing: MissingWords | None = None
    warn: Callable[[str], None] | None = None  # of what only its later rows show

    def set_missing(self, config: Config, mark: DecimalMark | None = None) -> None:
        self.missing = MissingWords(config, mark) if config.missing else None

    def _cleaned(self, cells: dict[int, Cells], wanted: Selection) -> dict[int, Cells]:
        return self.missing.removed_from(cells, wanted) if self.missing else cells

    def column_type(self, position: int) -> ColumnType:
        return ColumnType(holds_numbers=None)

    def verbatim(self, position: int) -> ReadAs:
        """Return how to read a column for output. By value, an id in a float is written in full,
        and a duration in seconds."""
        kind = self.column_type(position)
        return ReadAs(False, by_value=kind.has_unit or math.isfinite(kind.exact_up_to))

    def may_hold(self, mark: str) -> bool:
        """Return False if a quick test shows that no cell of the sample has a comma, or a point."""
        return True

    @abstractmethod
    def sample(self, wanted: Selection) -> dict[int, Cells]:
        """Return some columns of the first rows. `chunks` still yields those rows."""

    @abstractmethod
    def chunks(self, wanted: Selection, kept: Sequence[int] = ()) -> Loaders:
        """Yield every row, in chunks that any thread can load."""
