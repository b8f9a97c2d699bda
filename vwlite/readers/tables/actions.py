"""The actions of a log that is a table: their words, and their rows of features."""

import binascii
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vwlite.callbacks import Callbacks, list_names
from vwlite.core.batch import BAD, Batch
from vwlite.core.errors import DataError, UsageError
from vwlite.core.faults import describe_fault
from vwlite.core.limits import MAX_ACTIONS
from vwlite.options.columns import FEATURE_ROLES, ColumnFinder, joined_names, schema_of
from vwlite.options.config import STORED_CONVENTIONS, Config, Options
from vwlite.readers import codec
from vwlite.readers.formats import format_by_name
from vwlite.readers.streams import check_readable, is_rereadable, open_raw
from vwlite.readers.tables.binding import batch_loaders, bind, names_of
from vwlite.readers.tables.conventions import warnings_about_dates
from vwlite.readers.tables.keyed_table import DictTable
from vwlite.readers.tables.reader import open_table
from vwlite.readers.tables.schema import infer_schema, references
from vwlite.readers.tables.schema_warnings import warnings_about_new_columns
from vwlite.readers.tables.table import ReadAs, Table
from vwlite.registry.readers import CSV

_ROLES = ("drop", *FEATURE_ROLES)
_INHERITED = (
    *("hash", "hash_seed", "redefine", "encoding", "missing", "mark_missing"),
    *("categories_by_value", "decimal_comma", *STORED_CONVENTIONS),
    "initial_regressor",  # for the advice on a column that is gone
)
Roles = dict[str, tuple[str, ...]]
TOO_MANY = f"more than {MAX_ACTIONS:,} actions, which is the limit; check --action"


def split_roles(
    roles: Options, log_names: Sequence[str], action_names: Sequence[str]
) -> tuple[Roles, Roles]:
    """Part what the options of features' roles name between the log and the actions' table."""
    theirs, own = ColumnFinder(action_names), ColumnFinder(log_names)
    kept, moved = {}, {}
    for role in filter(roles.__contains__, _ROLES):
        named = references(roles[role], own)
        moved[role] = tuple(joined_names([each]) for each in named if theirs.find_name(each))
        kept[role] = tuple(
            joined_names([each]) for each in named if own.find(each) or not theirs.find_name(each)
        )
    return kept, moved


def action_table_names(config: Config) -> list[str]:
    with _opened(config) as table:
        return names_of(table)


def first_actions(config: Config, roles: Roles, callbacks: Callbacks) -> dict[str, object]:
    """Return the options that a new model's --action_table decides."""
    key = _key(config)
    with _opened(config) as table:
        if not ColumnFinder(names_of(table)).find_name(key):
            problem = f"has no column {key} to match --action; it has {list_names(names_of(table))}"
            raise UsageError(f"{table.name} {problem}")
        roles = roles | {"categorical": (*roles["categorical"], joined_names([key]))}
        schema = infer_schema(_table_config(config).replace(**roles), table, callbacks.warn)
    columns = tuple(map(str, schema))
    config = config.replace(action_columns=columns)
    return {"action_columns": columns} | replaced_actions(config, callbacks)


def replaced_actions(config: Config, callbacks: Callbacks) -> dict[str, object]:
    """Return the words and rows of --action_table, whose schema is known."""
    with _opened(config) as table:
        own = _table_config(config)
        new_columns = () if config.testonly else warnings_about_new_columns(own, table)
        for warning in (*warnings_about_dates(own, table, bind(own, table)), *new_columns):
            callbacks.warn(warning)
        words = _keys_in(config, table)
    with _opened(config) as table:
        rows = _packed_rows(config, table)
    return {"action_words": words, "action_rows": rows}


def listed_actions(config: Config) -> dict[str, object]:
    """Return the rows for --action_words, where they take the place of a model's own."""
    if len(config.action_columns) > 1:
        raise UsageError("the model's actions have other columns; change them with --action_table")
    return bare_actions(config, config.action_words)


def bare_actions(config: Config, words: Sequence[str]) -> dict[str, object]:
    """Return the options for actions that have no feature but their own word."""
    if len(words) > MAX_ACTIONS:
        raise DataError(f"the log has {TOO_MANY}")
    if not config.has_action_rows:
        return {"action_words": tuple(words)}
    columns = (f"categorical:{_key(config)}",)
    table = DictTable("the actions", [{_key(config): word} for word in words])
    rows = _packed_rows(config.replace(action_columns=columns), table)
    return {"action_words": tuple(words), "action_columns": columns, "action_rows": rows}


def _key(config: Config) -> str:
    return next(column.name for column in schema_of(config) if column.role == "action")


def _table_config(config: Config) -> Config:
    inherited = vars(config.select(*_INHERITED))
    columns = config.action_columns
    return Config(**inherited, columns=columns, is_action_table=True, needs_names=True)


@contextmanager
def _opened(config: Config) -> Iterator[Table]:
    path = config.action_table or ""
    check_readable(path)
    spec = format_by_name(path) or CSV
    if not (spec.is_table and is_rereadable(path)):
        raise UsageError("--action_table must be a file of CSV, Parquet or JSON Lines")
    with open_table(_table_config(config).replace(**{spec.name: True}), path, open_raw) as table:
        if not table.width:
            raise DataError(f"there is no action in {table.name}")
        yield table


def _keys_in(config: Config, table: Table) -> tuple[str, ...]:
    columns, key = bind(_table_config(config), table), _key(config)
    at = next(at for at, column in columns.items() if column.name == key)
    lines: dict[str, int] = {}
    before = 0
    for load in table.chunks({at: ReadAs(as_numbers=False, by_value=config.categories_by_value)}):
        chunk = load()
        for row, line in enumerate(memoryview(chunk.lines).cast("I") if len(chunk.lines) else ()):
            place, word = f"{table.name}:{before + line}:{at + 1}", chunk.cells[at].category(row)
            if not word:
                raise DataError(f"{place}: the action has no {key}")
            if lines.setdefault(word, before + line) != before + line:
                raise DataError(f"{place}: the action {word[:60]!r} is on line {lines[word]} too")
        if len(lines) > MAX_ACTIONS:
            raise DataError(f"{table.name} has {TOO_MANY}")
        before += chunk.line_count
    if not lines:
        raise DataError(f"there is no action in {table.name}")
    return tuple(lines)


def _packed_rows(config: Config, table: Table) -> str:
    rows, lines = Batch(), 0
    for load in batch_loaders(_table_config(config), table):
        batch = load()
        if (bad := batch.find(BAD, 0, len(batch))) < len(batch):
            facts = batch.describe(bad)
            problem = describe_fault(batch, bad, facts["fault"])
            raise DataError(f"{table.name}:{lines + facts['line']}:{facts['column']}: {problem}")
        rows.extend(batch)
        lines += batch.line_count
    return binascii.b2a_base64(bytes(codec.encode(rows)), newline=False).decode()
