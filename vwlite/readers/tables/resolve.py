"""Previewing a run's tables to decide its schema, label words and loss before learning starts."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from vwlite.callbacks import Callbacks, list_names
from vwlite.core.errors import DataError
from vwlite.options.columns import (
    ACTION_PREFIX,
    CONTEXT_PREFIX,
    ROLES,
    ColumnFinder,
    joined_names,
    kept_from_schema,
    kept_names,
    schema_of,
)
from vwlite.options.config import INTERACTIONS, LONG_NAMES, Config
from vwlite.options.labels import shown_words
from vwlite.readers.formats import paths_of
from vwlite.readers.replay import Replays
from vwlite.readers.tables import actions
from vwlite.readers.tables.binding import (
    as_text,
    bound_names,
    distinct_names,
    first_conventions,
    names_of,
)
from vwlite.readers.tables.file_checks import check_files, is_dataset
from vwlite.readers.tables.label_words import (
    AllLabels,
    all_class_words,
    check_label,
    label_cells,
    label_options,
    logged_actions,
)
from vwlite.readers.tables.reader import preview_first_table
from vwlite.readers.tables.schema import (
    check_found,
    infer_schema,
    needs_categories_by_value,
    references,
)
from vwlite.readers.tables.table import Table


def resolve_schema(config: Config, callbacks: Callbacks, replays: Replays) -> dict[str, object]:
    """Return the options that the input decides, as plain data."""
    found: dict[str, object] = {}
    has_action_features = config.action_table or len(config.action_columns) > 1
    if not config.columns:
        found = _first_schema(config, callbacks, replays)
    elif config.action and not (config.testonly or has_action_features):
        found = logged_actions(config, partial(label_cells, replays=replays))
    elif config.has_spare_classes and not config.testonly:
        with closing(label_cells(config, replays)) as labels:
            found["label_words"] = all_class_words(config, labels)
    if config.with_columns:
        found["with_columns"] = (joined_names(_kept_columns(config.replace(**found), replays)),)
    asked, config = kept_names(config), config.replace(**found)
    keeps_all = "all" in asked and "all" not in kept_names(config)  # else a column has that name
    check_files(config, callbacks, replays, keeps_all)
    for line in _description(config):
        callbacks.notice(line)
    return found


def _first_schema(config: Config, callbacks: Callbacks, replays: Replays) -> dict[str, object]:
    paths = paths_of(config)
    dataset = paths if is_dataset(config, paths) else []
    with preview_first_table(config, paths, replays, dataset) as table:
        return schema_for(config, table, partial(label_cells, replays=replays), callbacks)


def schema_for(
    config: Config, table: Table, all_labels: AllLabels, callbacks: Callbacks
) -> dict[str, object]:
    """Return the options that a new model's first table decides."""
    if not table.width:
        raise DataError(f"there is no table to learn from: {table.name} is empty")
    warnings: list[str] = []
    action_roles = None
    if config.action_table:
        roles = {role: getattr(config, role) for role in ROLES}
        names = actions.action_table_names(config)
        log_roles, action_roles = actions.split_roles(roles, names_of(table), names)
        config = config.replace(**log_roles)
    schema = infer_schema(config, table, warnings.append)
    config = config.replace(columns=tuple(map(str, schema)))
    at = next((at for at, column in enumerate(schema) if column.role == "label"), None)
    first = None if at is None else table.sample({at: as_text(config, "label")})[at]
    check_label(config, table, schema, first)
    found: dict[str, object] = {"columns": config.columns}
    if "categories_by_value" not in config.given and needs_categories_by_value(table, schema):
        found["categories_by_value"] = True
    if table.layout and not table.layout.quotes:
        found["bare_quotes"] = True
    found |= first_conventions(config, table)
    for warning in warnings:
        callbacks.warn(warning)
    if not config.action:
        return found if first is None else found | label_options(config, first, all_labels)
    config = config.replace(**found)
    if config.has_action_rows and not _names_interactions(config):
        found["quadratic"] = (CONTEXT_PREFIX + ACTION_PREFIX,)
    if action_roles is None:
        return found | logged_actions(config, all_labels)
    return found | actions.first_actions(config, action_roles, callbacks)


def _names_interactions(config: Config) -> bool:
    swept = (each.partition("=")[0].strip("- ") for each in config.sweep)
    names = {*config.given, *(LONG_NAMES.get(name, name) for name in swept)}
    return not names.isdisjoint([*INTERACTIONS, "cross"])


def _kept_columns(config: Config, replays: Replays) -> list[str]:
    """Return --with_columns as a heading for each column, with no position, range or `all`."""
    with preview_first_table(config, paths_of(config), replays) as table:
        return _kept_from_table(config, table) if table.width else kept_from_schema(config)


def _kept_from_table(config: Config, table: Table) -> list[str]:
    names = bound_names(schema_of(config), table)
    distinct = distinct_names(names)
    finder, distinct_finder = ColumnFinder(names), ColumnFinder(distinct)
    kept: list[int] = []
    for reference in references(config.with_columns, finder):
        found = finder.find(reference) or distinct_finder.find_name(reference)
        if not found and reference == "all":
            found = range(table.width)
        check_found("with_columns", reference, found, table, distinct)
        kept += found
    headings = table.header if table.header and names == names_of(table) else names
    return [headings[at] if names[at] == distinct[at] else distinct[at] for at in kept]


def _description(config: Config) -> Iterator[str]:
    schema = schema_of(config)
    for role in ROLES:
        if names := [column.name or "(unnamed)" for column in schema if column.role == role]:
            yield f"{role} = {list_names(names, most=100, longest=None)}"
    if config.action_words:
        yield f"actions = {list_names(shown_words(config))}"
        if columns := [each for each in config.action_columns if not each.startswith("drop:")]:
            yield f"their columns = {list_names(columns, most=100)}"
    elif config.label_words and config.task.labels.has_classes:
        yield f"classes = {list_names(shown_words(config))}"
    elif config.label_words:
        yield "positive label = {1!r} (negative: {0!r})".format(*config.label_words)
