"""From what a Workspace is handed to batches: lines, events, JSON, or rows by column name."""

import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import IO, Any

from vwlite.callbacks import Callbacks, plural
from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError, UsageError
from vwlite.core.extras import require_extra
from vwlite.core.limits import MAX_LINE_BYTES
from vwlite.options.config import Config
from vwlite.readers.formats import line_format
from vwlite.readers.tables.binding import batch_loaders
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.keyed_table import DictTable
from vwlite.readers.tables.label_words import labels_in, words_in
from vwlite.readers.tables.named_rows import NamedRows
from vwlite.readers.tables.row_objects import as_dict
from vwlite.readers.tables.schema_warnings import table_warnings
from vwlite.readers.tables.table import Table
from vwlite.readers.text.framing import join_lines
from vwlite.readers.text.label_words import distinct_labels
from vwlite.readers.text.line_blocks import BLOCK_BYTES, build_parser

CELLS_AT_A_TIME = 1 << 17
EVENTS_AT_A_TIME = 512
_NOT_A_TABLE = "rows by column name need a table's model, or --label, and no --vw_text"
_TABLE_FILE = "a table's file is read by a Workspace that is given it with -d"
_FOR_MANY = "; learn_many and predict_many take several"
_ONE_ROW = (str, bytes, dict, Mapping)  # the last is slow to test for

Loaders = list[Callable[[], Batch]]


def listed(rows: Any) -> Any:
    """Return a frame as it is, and anything else as a list."""
    if isinstance(rows, list) or hasattr(rows, "columns"):
        return rows
    if hasattr(rows, "read_next_batch"):  # Arrow's reader, as DuckDB gives it
        return rows.read_all()
    return [rows] if isinstance(rows, _ONE_ROW) else list(rows)


def first_rows(rows: Any, count: int) -> Any:
    return getattr(rows, "iloc", rows)[:count]


def is_file(rows: Any) -> bool:
    return isinstance(rows, io.IOBase)


def table_of(rows: Any, config: Config) -> Table:
    """Return the rows as `open_table` would a file's. A Table has come from here already."""
    if isinstance(rows, Table):
        return rows
    table = _new_table(rows)
    table.set_missing(config)
    return table


def _new_table(rows: Any) -> Table:
    if isinstance(rows, list):
        _check_are_named(rows)
        return DictTable("the input", rows)
    if is_file(rows):
        raise UsageError(_TABLE_FILE)
    require_extra("tables")
    from vwlite.readers.tables.frames import frame_table  # dicts need no pyarrow

    return frame_table("the frame", rows)


def _check_are_named(rows: list[Any]) -> None:
    if rows and isinstance(rows[0], str | bytes):
        raise UsageError(
            "the model is a table's, so give it a dict, a list of dicts or a data frame; "
            "for VW text, written as docs/tables.md says, add --vw_text"
        )


class Inputs:
    """Makes the loaders of batches from a list of examples, or from a frame."""

    noun = "lines"

    def one(self, rows: Any) -> Any:
        """Return the example, if `learn` or `predict` has been handed only one, or else None."""
        return rows if isinstance(rows, _ONE_ROW) else None

    def lines_of(self, event: str) -> list[str]:
        return [event]

    def loaders(self, rows: Any, learn: bool) -> Loaders:
        raise NotImplementedError

    def label_words(self, rows: Any) -> Iterator[list[str]]:
        """Yield the words of the labels in each part of the rows."""
        raise NotImplementedError

    def file_loaders(self, file: IO[Any]) -> Iterator[Callable[[], Batch]]:
        raise UsageError(_TABLE_FILE)


class Lines(Inputs):
    def __init__(self, config: Config, callbacks: Callbacks) -> None:
        self._format = line_format(config)
        self._parser, self._cutter = build_parser(config, self._format, callbacks)

    def _blocks(self, rows: Any) -> list[Buffer]:
        if not isinstance(rows, list) or (rows and isinstance(rows[0], dict)):
            raise UsageError(_NOT_A_TABLE)
        return join_lines(rows, BLOCK_BYTES)

    def loaders(self, rows: Any, learn: bool) -> Loaders:
        return [partial(self._parser.parse, block) for block in self._blocks(rows)]

    def label_words(self, rows: Any) -> Iterator[list[str]]:
        for block in self._blocks(rows):
            yield distinct_labels(bytes(block), self._format)

    def file_loaders(self, file: IO[Any]) -> Iterator[Callable[[], Batch]]:
        text = Buffer()
        while part := file.read(BLOCK_BYTES):
            filled = len(text)
            text.add(part.encode(errors="surrogateescape") if isinstance(part, str) else part)
            if end := self._cutter.last_cut(text, filled):
                block, text = text, Buffer(memoryview(text)[end:])
                block.resize(end)
                yield partial(self._parser.parse, block)
            elif filled > MAX_LINE_BYTES:
                raise DataError(f"an example is over the limit of {MAX_LINE_BYTES >> 20} MiB")
        yield partial(self._parser.parse, text)


class Records(Lines):
    """An example is a record of VW's JSON, as a dict or as text that may span lines."""

    noun = "records"

    def __init__(self, config: Config, callbacks: Callbacks) -> None:
        super().__init__(config, callbacks)
        self._are_events = config.task.is_multiline

    def one(self, rows: Any) -> Any:
        if not self._are_events or isinstance(rows, _ONE_ROW):
            return super().one(rows)
        if len(rows) != 1:  # the list that `parse` gives
            raise DataError(f"a call takes one record, not {len(rows)}{_FOR_MANY}")
        return rows[0]

    def _blocks(self, rows: Any) -> list[Buffer]:
        if not isinstance(rows, list):
            raise UsageError(_NOT_A_TABLE)
        texts = (json.dumps(row) if isinstance(row, dict) else _as_text(row) for row in rows)
        return super()._blocks([text.replace("\n", " ") for text in texts])


class Events(Lines):
    """An example is an event, as one text or as a list of its lines."""

    noun = "events"

    def one(self, rows: Any) -> Any:
        return rows

    def lines_of(self, event: str) -> list[str]:
        return event.strip().split("\n")

    def loaders(self, rows: Any, learn: bool) -> Loaders:
        if not isinstance(rows, list):
            raise UsageError(_NOT_A_TABLE)
        step = EVENTS_AT_A_TIME
        return [partial(self._parse, rows[at : at + step]) for at in range(0, len(rows), step)]

    def _parse(self, events: list[Any]) -> Batch:
        text = "\n\n".join(map(_event_text, events))
        if "\t" in text:  # a line's head may have spaces before it, but no tabs
            text = re.sub(r"(?m)^[ \t]+", "", text)
        batch = self._parser.parse(Buffer(f"{text}\n\n".encode(errors="surrogateescape")))
        if len(batch) != len(events):
            raise DataError(
                f"{plural(len(events), 'event')} given as text came to {len(batch)}; an event has "
                f"at least one action, and no empty line within it{_FOR_MANY}"
            )
        return batch


def _as_text(row: Any) -> str:
    if isinstance(row, Mapping):
        raise UsageError(f"{_NOT_A_TABLE}; for VW's JSON, give --json or --dsjson")
    if not isinstance(row, str | bytes):
        raise TypeError(f"an example must be str or bytes, not {type(row).__name__}")
    return row if isinstance(row, str) else row.decode(errors="surrogateescape")


def _event_text(event: Any) -> str:
    if isinstance(event, str):
        return event
    lines = [event] if isinstance(event, _ONE_ROW) else event
    return "\n".join([_as_text(line).rstrip("\r\n") for line in lines])


class TableRows(Inputs):
    noun = "rows"

    def __init__(self, config: Config, callbacks: Callbacks) -> None:
        self._config, self._callbacks = config, callbacks
        self._step = CELLS_AT_A_TIME // (len(config.columns) + 1) + 1

    def one(self, rows: Any) -> Any:
        """A pandas Series is a frame's row, unless it holds rows itself."""
        if isinstance(rows, _ONE_ROW):
            return rows
        is_series = hasattr(rows, "iloc") and rows.ndim == 1
        if not is_series:
            return as_dict(rows)
        if all(isinstance(each, Mapping) for each in rows):
            return None
        if rows.dtype == "float64" and rows.abs().max() > 2**53:
            self._callbacks.warn(
                "the row holds floats beyond 2^53, so pandas may have rounded an id in it; "
                "give a frame, or the dicts of its to_dict('records')"
            )
        return rows.to_dict()

    @cached_property
    def _to_learn(self) -> NamedRows:
        return NamedRows(self._config, self._callbacks, needs_label=True)

    @cached_property
    def _to_predict(self) -> NamedRows:
        return NamedRows(self._config.replace(testonly=True), self._callbacks)

    def loaders(self, rows: Any, learn: bool) -> Loaders:
        if not isinstance(rows, list):
            config = self._config.replace(testonly=not learn)
            return self._of_table(table_of(rows, config), config)
        convert = (self._to_learn if learn else self._to_predict).convert
        return [partial(convert, part) for part in self._parts(rows)]

    def _parts(self, rows: list[Any]) -> list[list[Any]]:
        _check_are_named(rows)
        step = self._step
        return [rows[at : at + step] for at in range(0, len(rows), step)]

    def label_words(self, rows: Any) -> Iterator[list[str]]:
        parts: Iterator[Cells]
        if isinstance(rows, list):
            parts = map(self._to_learn.labels, self._parts(rows))
        else:
            parts = labels_in(self._config, table_of(rows, self._config))
        for cells in parts:
            yield words_in(self._config, cells)

    def _of_table(self, table: Table, config: Config) -> Loaders:
        for warning in table_warnings(config, table, learns=not config.testonly):
            self._callbacks.warn(warning)
        return list(batch_loaders(config, table))


def inputs_of(config: Config, callbacks: Callbacks) -> Inputs:
    if config.takes_named_rows:
        return TableRows(config, callbacks)
    if line_format(config).has_records:
        return Records(config, callbacks)
    return (Events if config.task.is_multiline else Lines)(config, callbacks)
