"""Rows by column name for a table's model, from a caller who waits for each answer."""

from typing import Any

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.options.columns import (
    FEATURE_ROLES,
    LOG_ROLES,
    ColumnFinder,
    column_name,
    kept_names,
    schema_of,
    takes_lists,
)
from vwlite.options.config import Config
from vwlite.readers.settings import ParserSettings
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.column_hasher import ColumnHasher
from vwlite.readers.tables.conventions import Conventions
from vwlite.readers.tables.keyed_rows import (
    NEEDED,
    OPTIONAL,
    TAKES_LISTS,
    DictRows,
    JsonRows,
    KeyedRows,
)
from vwlite.readers.tables.keyed_table import chunk_of
from vwlite.readers.tables.keys import Keys
from vwlite.readers.tables.table import MissingWords


class NamedRows:
    """A row must have every column of features, since a misspelt key would else pass for a missing
    value. Any other keys are passed over."""

    def __init__(self, config: Config, needs_label: bool = False) -> None:
        columns = dict(enumerate(each for each in schema_of(config) if each.role != "drop"))
        header, kept = [column.name for column in columns.values()], kept_names(config)
        finder = ColumnFinder(header.copy())
        header += [name for name in kept if not finder.find_name(name)]
        finder = ColumnFinder(list(map(column_name, header)))
        self._wanted, self._kept = list(columns), [finder.find_name(name)[0] for name in kept]
        self._label = next((at for at, each in columns.items() if each.role == "label"), 0)
        needed = (*FEATURE_ROLES, "label", *LOG_ROLES) if needs_label else FEATURE_ROLES
        uses = bytes(
            (NEEDED if each.role in needed else OPTIONAL)
            | TAKES_LISTS * takes_lists(config, each.role)
            for each in columns.values()
        )
        self._keys, self._uses = Keys(header), uses.ljust(len(header), b"\0")
        self._missing = MissingWords(config.missing) if config.missing else None
        settings, conventions = ParserSettings.of(config), Conventions.stored_in(config)
        self._hasher = ColumnHasher(settings, columns, conventions, self._kept)

    def parse(self, text: Buffer) -> Batch:
        """Read some whole lines of JSON."""
        return self._batch(JsonRows(self._keys, self._uses, text))

    def convert(self, rows: list[Any]) -> Batch:
        """Read some dicts."""
        return self._batch(DictRows(self._keys, self._uses, rows))

    def labels(self, rows: list[Any]) -> Cells:
        """Return the label cells of some dicts."""
        split = DictRows(self._keys, self._uses, rows)
        return chunk_of(split, [self._label], (), self._missing).cells[self._label]

    def _batch(self, rows: KeyedRows) -> Batch:
        return self._hasher.hash(chunk_of(rows, self._wanted, self._kept, self._missing))
