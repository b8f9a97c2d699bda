"""From what a Workspace is handed to batches: lines, or rows by column name."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.errors import UsageError
from vwlite.core.extras import require_extra
from vwlite.options.config import Config
from vwlite.readers.formats import line_format
from vwlite.readers.tables.binding import batch_loaders, bind
from vwlite.readers.tables.keyed_table import DictTable
from vwlite.readers.tables.named_rows import NamedRows
from vwlite.readers.tables.schema_warnings import warnings_about_digits, warnings_about_new_columns
from vwlite.readers.tables.table import Table
from vwlite.readers.text.framing import join_lines
from vwlite.readers.text.line_blocks import BLOCK_BYTES, build_parser

CELLS_AT_A_TIME = 1 << 17
_ONE_ROW = (str, bytes, dict, Mapping)  # the last is slow to test for

Loaders = list[Callable[[], Batch]]


def is_one(rows: Any) -> bool:
    return isinstance(rows, _ONE_ROW)


def listed(rows: Any) -> Any:
    """Return a frame as it is, and anything else as a list."""
    return [rows] if is_one(rows) else rows if hasattr(rows, "columns") else list(rows)


def table_of(rows: Any) -> Table:
    if isinstance(rows, list):
        _check_are_named(rows)
        return DictTable("the first rows", rows)
    require_extra("tables")
    from vwlite.readers.tables.frames import frame_table  # dicts need no pyarrow

    return frame_table("the frame", rows)


def _check_are_named(rows: list[Any]) -> None:
    if rows and isinstance(rows[0], str | bytes):
        raise UsageError(
            "the model is a table's, so give it a dict, a list of dicts or a data frame; "
            "for VW text, written as docs/tables.md says, add --vw_text"
        )


class Lines:
    def __init__(self, config: Config, callbacks: Callbacks) -> None:
        self._parser, _ = build_parser(config, line_format(config), callbacks)

    def loaders(self, rows: Any, learn: bool) -> Loaders:
        if not isinstance(rows, list) or (rows and isinstance(rows[0], dict)):
            raise UsageError(
                "rows by column name need a table's model, or --label, and no --vw_text"
            )
        return [partial(self._parser.parse, block) for block in join_lines(rows, BLOCK_BYTES)]


class TableRows:
    def __init__(self, config: Config, callbacks: Callbacks) -> None:
        self._config, self._callbacks = config, callbacks
        self._step = CELLS_AT_A_TIME // (len(config.columns) + 1) + 1

    @cached_property
    def _to_learn(self) -> NamedRows:
        return NamedRows(self._config, needs_label=True)

    @cached_property
    def _to_predict(self) -> NamedRows:
        return NamedRows(self._config.replace(testonly=True))

    def loaders(self, rows: Any, learn: bool) -> Loaders:
        if not isinstance(rows, list):
            return self._of_table(table_of(rows), self._config.replace(testonly=not learn))
        _check_are_named(rows)
        convert, step = (self._to_learn if learn else self._to_predict).convert, self._step
        return [partial(convert, rows[at : at + step]) for at in range(0, len(rows), step)]

    def _of_table(self, table: Table, config: Config) -> Loaders:
        table.set_missing(config.missing)
        warnings = list(warnings_about_digits(table, bind(config, table)))
        for warning in warnings + (
            [] if config.testonly else [*warnings_about_new_columns(config, table)]
        ):
            self._callbacks.warn(warning)
        return list(batch_loaders(config, table))


def inputs_of(config: Config, callbacks: Callbacks) -> Lines | TableRows:
    return (TableRows if config.takes_named_rows else Lines)(config, callbacks)
