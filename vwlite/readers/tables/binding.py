"""Finding a resolved schema's columns in one table, whose own order and layout may differ."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from vwlite.callbacks import list_names
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.options.columns import (
    FEATURE_ROLES,
    FOR_TRAINING,
    LOG_ROLES,
    NUMBER_ROLES,
    Column,
    ColumnFinder,
    Schema,
    column_name,
    is_numbered,
    kept_names,
    positions_by_name,
    schema_of,
)
from vwlite.options.config import Config
from vwlite.readers.settings import ParserSettings
from vwlite.readers.tables.column_hasher import ColumnHasher
from vwlite.readers.tables.conventions import Conventions
from vwlite.readers.tables.table import IN_THE_INDEX, ReadAs, Selection, Table


def names_of(table: Table) -> list[str]:
    """Return the columns' names. Without a header, they are the positions from 1."""
    if table.header is None:
        return [str(position + 1) for position in range(table.width)]
    return _column_names(tuple(table.header))


@lru_cache(maxsize=1)  # a run asks several times for each file, and its files are mostly alike
def _column_names(header: tuple[str, ...]) -> list[str]:
    return ["" if name.startswith("__index_level_") else column_name(name) for name in header]


def bound_names(schema: Schema, table: Table) -> list[str]:
    """Return the name by which the schema knows each of the table's columns."""
    return _by_order(schema, table) if goes_by_order(schema, table) else names_of(table)


def goes_by_order(schema: Schema, table: Table) -> bool:
    """Numbers in a schema stand for positions, unless the table's own header has them."""
    if table.header is None or counts_from_zero(schema, table):
        return True
    return is_numbered(schema) and not set(names_of(table)) <= {each.name for each in schema}


def counts_from_zero(schema: Schema, table: Table) -> bool:
    """Return whether the header is what pandas' own numbers become once a label in the column 0
    is taken out. That only looks like the schema's numbers, which count from 1."""
    if table.header is None or schema[0].role != "label" or not is_numbered(schema):
        return False
    return names_of(table) == [each.name for each in schema][:-1]


def bind(config: Config, table: Table, reads_label: bool = True) -> dict[int, Column]:
    """Return the columns to read, in the schema's order, by their positions in the table."""
    schema = schema_of(config)
    names = bound_names(schema, table)
    positions = positions_by_name(names)
    needed = {*FEATURE_ROLES, *({"tag"} & config.given)}
    if reads_label and not config.testonly:
        needed.update(FOR_TRAINING)
    bound, absent = {}, []
    for column in schema:
        found = positions.get(column.name.casefold(), [])
        if column.role == "drop" or (column.role == "label" and not reads_label):
            continue
        if len(found) > 1:
            raise DataError(f"{table.name} has more than one column {column.name}; rename one")
        if found:
            bound[found[0]] = column
        elif column.role in needed:
            absent.append(column)
    if absent:
        only_for_training = all(column.role in FOR_TRAINING for column in absent)
        hint = "; to predict without it, use -t" if only_for_training else ""
        if config.initial_regressor and absent[0].role in FEATURE_ROLES:
            hint = f"; if it is gone for good, give --drop {absent[0].name[:60]}"
        if not bound and table.layout and table.width == len(schema):
            hint = "; if its first row is not a header, give --no_header"
        if absent[0].name in map(column_name, table.index):
            hint = f"; {absent[0].name[:60]} {IN_THE_INDEX}"
        raise DataError(
            f"{table.name} has no column {list_names([column.name for column in absent])}, "
            f"which the model needs; it has {list_names(names)}{hint}"
        )
    return bound


def _by_order(schema: Schema, table: Table) -> list[str]:
    for left_out in ((), ("label", *LOG_ROLES), FOR_TRAINING):
        names = [column.name for column in schema if column.role not in left_out]
        if len(names) == table.width:
            return names
    raise DataError(
        f"{table.name} has {table.width} columns, and the model's table had {len(schema)}; "
        "without names they must be the same, in the same order, with or without the label"
    )


def batch_loaders(
    config: Config, table: Table, reads_label: bool = True
) -> Iterator[Callable[[], Batch]]:
    if not table.width:
        return
    columns = bind(config, table, reads_label)
    wanted = _wanted(config, table, columns)
    conventions = Conventions.of(config, table, columns, wanted)
    table.set_missing(config, conventions.mark)
    kept = kept_positions(config, table)
    hasher = ColumnHasher(ParserSettings.of(config), columns, conventions, kept)
    for load in table.chunks(wanted, kept):
        yield partial(lambda load: hasher.hash(load()), load)


def first_conventions(config: Config, table: Table, reads_label: bool = True) -> dict[str, object]:
    """Return the options for dates and numbers that a new model takes from its first table."""
    columns = bind(config, table, reads_label)
    found = Conventions.of(config, table, columns, _wanted(config, table, columns)).options
    if config.date_order and (order := found["date_order"]) != config.date_order:
        raise DataError(
            f"{table.name} has dates that fit only the order {order}, and not --date_order "
            f"{config.date_order}; correct those dates, or the option"
        )
    return found


def _wanted(config: Config, table: Table, columns: dict[int, Column]) -> Selection:
    tags = {at: table.verbatim(at) for at, column in columns.items() if column.role == "tag"}
    return forms_of(config, columns) | tags


def forms_of(config: Config, columns: dict[int, Column]) -> dict[int, ReadAs]:
    by_role = {role: _form_of(config, role) for role in {each.role for each in columns.values()}}
    by_value = set(config.value_columns)
    return {
        at: by_role[role]._replace(by_value=True) if name in by_value else by_role[role]
        for at, (role, name, _) in columns.items()
    }


def _form_of(config: Config, role: str) -> ReadAs:
    if role == "label":
        labels = config.task.labels
        has_words = config.known_labels or labels.reader
        return ReadAs(as_numbers=not has_words, takes_lists=labels.has_several, is_label=True)
    if role == "date":  # so that a count has no exponent, and a period is its date
        return ReadAs(as_numbers=False, by_value=True)
    return ReadAs(
        as_numbers=role in NUMBER_ROLES,
        by_value=config.categories_by_value and role in (*FEATURE_ROLES, "action"),
        takes_lists=role == "text",
    )


def as_text(config: Config, role: str) -> ReadAs:
    return _form_of(config, role)._replace(as_numbers=False)


def distinct_names(names: list[str]) -> list[str]:
    """Add its position to a name that is empty or shared, so that it finds just one column."""
    positions, distinct = positions_by_name(names), names.copy()
    for at, name in enumerate(names):
        if not name or len(positions[name.casefold()]) > 1:
            distinct[at] = f"{name or 'column'}_{at + 1}"
            while distinct[at].casefold() in positions:
                distinct[at] += "_"
    return distinct


def kept_positions(config: Config, table: Table) -> list[int]:
    """Return where the table has the columns of --with_columns."""
    if not config.with_columns:
        return []
    names = distinct_names(bound_names(schema_of(config), table))
    finder = ColumnFinder(names)
    for name in (name for name in kept_names(config) if not finder.find_name(name)):
        raise DataError(f"{table.name} has no column {name} to keep; it has {list_names(names)}")
    return [finder.find_name(name)[0] for name in kept_names(config)]
