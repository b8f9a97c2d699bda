"""What a model must store about the way in which the columns that it gains are written."""

from collections.abc import Callable, Collection

from vwlite.options.columns import Column, schema_of
from vwlite.options.config import Config
from vwlite.readers.tables.binding import bound_names, form_of
from vwlite.readers.tables.conventions import Conventions
from vwlite.readers.tables.schema import differs_by_value, needs_categories_by_value
from vwlite.readers.tables.table import Table

_UNUSED = Column("drop", "")


def new_conventions(config: Config, added: list[Column], table: Table) -> dict[str, object]:
    """Return the options for dates and numbers that the new columns show, and the model lacks."""
    columns = dict(enumerate(_in_place(config, added, table)))
    wanted = {at: form_of(config, column.role) for at, column in columns.items()}
    found = Conventions.of(config, table, columns, wanted).options
    return {name: value for name, value in found.items() if not config.is_set(name)}


def goes_by_value(
    config: Config,
    added: list[Column],
    table: Table | None,
    is_asked: bool,
    warn: Callable[[str], None],
) -> bool:
    """Return whether to turn on --categories_by_value. It holds for every column, so it stays off
    if the old ones would lose their weights."""
    if not table:
        return is_asked
    if not (is_asked or needs_categories_by_value(table, _in_place(config, added, table))):
        return False
    old = set(schema_of(config)).difference(added)
    if config.action_columns or differs_by_value(table, _in_place(config, old, table)):
        warn(
            "a new column has values that programs spell in several ways, such as 1 and true, and "
            "this model cannot take --categories_by_value; always spell them as this input does"
        )
        return False
    return True


def _in_place(config: Config, columns: Collection[Column], table: Table) -> list[Column]:
    """Return a column for each of the table's, with all but the given ones dropped."""
    by_name = {column.name.casefold(): column for column in columns}
    return [by_name.get(name.casefold(), _UNUSED) for name in bound_names(schema_of(config), table)]
