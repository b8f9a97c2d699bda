"""Rows by column name for a table's model, from a caller who waits for each answer."""

from enum import Enum
from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.options.columns import (
    FEATURE_ROLES,
    LOG_ROLES,
    ColumnFinder,
    column_name,
    is_numbered,
    kept_names,
    schema_of,
)
from vwlite.options.config import Config
from vwlite.readers.settings import ParserSettings
from vwlite.readers.tables.binding import forms_of
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.column_hasher import ColumnHasher
from vwlite.readers.tables.conventions import Conventions
from vwlite.readers.tables.dates import date_stats
from vwlite.readers.tables.keyed_rows import DictRows, JsonRows, KeyedRows
from vwlite.readers.tables.keyed_table import chunk_of, uses_of
from vwlite.readers.tables.keys import Keys
from vwlite.readers.tables.row_objects import as_dict
from vwlite.readers.tables.schema_warnings import warning_about_new_columns
from vwlite.readers.tables.table import MissingWords
from vwlite.readers.tables.values import text_of
from vwlite.readers.tables.zones import warnings_about_zones, zones_expected


class NamedRows:
    """A row must have every column of features, since a misspelt key would else pass for a missing
    value. Any other keys are passed over."""

    def __init__(self, config: Config, callbacks: Callbacks, needs_label: bool = False) -> None:
        schema, self._warn = schema_of(config), callbacks.warn
        columns = dict(enumerate(each for each in schema if each.role != "drop"))
        header, kept = [column.name for column in columns.values()], kept_names(config)
        finder = ColumnFinder(header.copy())
        header += [name for name in kept if not finder.find_name(name)]
        finder = ColumnFinder(list(map(column_name, header)))
        self._wanted = forms_of(config, columns)
        self._kept = [finder.find_name(name)[0] for name in kept]
        self._label = next((at for at, each in columns.items() if each.role == "label"), 0)
        roles = (*FEATURE_ROLES, "label", *LOG_ROLES) if needs_label else FEATURE_ROLES
        needed = {at for at, each in columns.items() if each.role in roles}
        self._uses = uses_of(len(header), self._wanted, self._kept, needed)
        self._finder, self._warns_of_new = schema.finder, not config.testonly
        self._keys = Keys(header, self._note_key, refuses_zero=is_numbered(schema))
        # A kept column that the model's table lacked may be misspelt. Each is warned of once.
        self._unproven = {at: header[at] for at in self._kept if not self._is_known(header[at])}
        settings, conventions = ParserSettings.of(config), Conventions.stored_in(config)
        self._zones, self._awaits_dict = zones_expected(config), True
        self._unchecked_dates = {  # until a row has a value there
            at: each.name for at, each in columns.items() if each.role == "date" and self._zones
        }
        self._missing = MissingWords(config, conventions.mark) if config.missing else None
        self._hasher = ColumnHasher(settings, columns, conventions, self._kept)

    def parse(self, text: Buffer) -> Batch:
        """Read some whole lines of JSON."""
        return self._batch(JsonRows(self._keys, self._uses, text))

    def convert(self, rows: list[Any]) -> Batch:
        """Read some dicts."""
        if self._awaits_dict and rows:
            self._awaits_dict = False
            self._check_for_enums(as_dict(rows[0]) or {})
        return self._batch(DictRows(self._keys, self._uses, rows))

    def labels(self, rows: list[Any]) -> Cells:
        """Return the label cells of some dicts."""
        split, at = DictRows(self._keys, self._uses, rows), self._label
        return chunk_of(split, {at: self._wanted[at]}, (), self._missing).cells[at]

    def _batch(self, rows: KeyedRows) -> Batch:
        for at in rows.absent if self._unproven else ():
            if name := self._unproven.pop(at, None):
                self._warn(f"a row has no column {name} for --with_columns, so that is left empty")
        if self._unchecked_dates:
            self._check_zones(rows)
        return self._hasher.hash(chunk_of(rows, self._wanted, self._kept, self._missing))

    def _check_zones(self, rows: KeyedRows) -> None:
        for at, cells in rows.columns(list(self._unchecked_dates)).items():
            if (stats := date_stats(cells)).present and (name := self._unchecked_dates.pop(at, "")):
                for warning in warnings_about_zones(self._zones, {name: stats}):
                    self._warn(warning)

    def _check_for_enums(self, row: dict[Any, Any]) -> None:
        for key, value in row.items():
            is_enum = isinstance(value, Enum) and text_of(value) != text_of(value.value)
            if is_enum and (name := column_name(str(key))) in self._keys.header:
                self._warn(
                    f"the column {name} holds an Enum, which is read as {text_of(value)!r}; if the "
                    "model's table has its name or its value instead, give that"
                )

    def _is_known(self, key: str) -> bool:
        return bool(self._finder.find_name(key))

    def _note_key(self, key: str) -> None:
        if self._warns_of_new and (name := column_name(key)) and not self._is_known(name):
            self._warns_of_new = False
            self._warn(warning_about_new_columns("a row", [name]))
