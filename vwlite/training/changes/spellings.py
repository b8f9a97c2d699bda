"""What a model must store about the way in which the columns that it gains are written."""

from vwlite.options.columns import Column, Schema, schema_of
from vwlite.options.config import Config
from vwlite.readers.tables.binding import bound_names, forms_of
from vwlite.readers.tables.conventions import Conventions
from vwlite.readers.tables.schema import columns_to_go_by_value
from vwlite.readers.tables.table import Table

_UNUSED = Column("drop", "")


def new_conventions(config: Config, table: Table) -> dict[str, object]:
    """Return the options for dates and numbers that the table shows, and the model lacks. An old
    column's decimal commas can tell what a new one's points are."""
    columns = dict(enumerate(_in_place(config, list(schema_of(config)), table)))
    found = Conventions.of(config, table, columns, forms_of(config, columns)).options
    return {name: value for name, value in found.items() if not config.is_set(name)}


def new_value_columns(
    config: Config, old: Schema, added: list[Column], table: Table | None
) -> list[str]:
    """Return the new columns that are to go by value. If all did, the old ones could lose weights.
    With no rows to judge by, those are the categories that cannot have been learned before."""
    if config.categories_by_value or not added:
        return []
    if table:
        found = columns_to_go_by_value(table, _in_place(config, added, table))
    else:
        categories = (each for each in added if each.role == "categorical")
        found = (each for each in categories if not old.finder.find_name(each.name))
    return sorted({each.name for each in found}.difference(config.value_columns))


def _in_place(config: Config, columns: list[Column], table: Table) -> list[Column]:
    """Return a column for each of the table's, with all but the given ones dropped."""
    by_name = {column.name.casefold(): column for column in columns}
    return [by_name.get(name.casefold(), _UNUSED) for name in bound_names(schema_of(config), table)]
