"""Warnings about what may be misread in a table's first rows."""

import math
import re
import unicodedata
from collections.abc import Iterator

from vwlite.callbacks import list_names
from vwlite.core.errors import DataError
from vwlite.options.columns import FEATURE_ROLES, Column, Schema, column_name, schema_of
from vwlite.options.config import Config
from vwlite.readers.tables.binding import (
    bind,
    bound_names,
    counts_from_zero,
    forms_of,
    goes_by_order,
)
from vwlite.readers.tables.cells import Cells, ColumnStats
from vwlite.readers.tables.conventions import warnings_about_dates, warnings_about_points
from vwlite.readers.tables.roles import are_dates, is_unspaced, looks_like_identifier, mean_words
from vwlite.readers.tables.table import AS_NUMBERS, AS_TEXT, Table

COMPARED_ROWS = 1000
FEWEST_NUMBERED = 4  # columns, for a row that counts them not to be chance
NUMBERS_AS_STRINGS = 0.5  # of a column's cells
READ_ALIKE = ("true", "false", "", "n/a", "nan", "null")
TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


def warnings_about_typing(table: Table, schema: list[Column]) -> Iterator[str]:
    """Yield warnings about inconsistent spellings and a row of totals, as in a typed table."""
    roles = ("categorical", "label", "action")
    worded = [at for at, column in enumerate(schema) if column.role in roles]
    sample = table.sample(dict.fromkeys([0, *worded], AS_TEXT))
    for at in worded:
        if twins := _spelt_two_ways(sample[at]):
            yield (
                f"the column {schema[at].name} has both {twins[0]!r} and {twins[1]!r}, which are "
                "learned as different; if they are one, spell them alike"
            )
    first = sample[0]
    totals = (TOTAL.fullmatch(first[row].strip()) for row in reversed(range(first.count)))
    if first.count > 1 and next(totals) and not any(totals):
        yield f"the last row of {table.name} looks like a total, but is read as an example"


def about_index(table: Table, position: int) -> str | None:
    """Return a warning if a column that is dropped unasked is an index whose values repeat."""
    heading = (table.header or ())[position]
    if heading not in table.index or heading.startswith("__index_level_"):  # which has no name
        return None
    try:
        cells, name = table.sample({position: AS_TEXT})[position], column_name(heading)
    except DataError:  # its type could not be learned anyway
        return None
    if 2 * len(cells.categories()) > cells.count:
        return None
    return (
        f"the column {name} is left out, since it was a frame's index; to learn from it, give "
        f"--categorical {name} or --numeric {name}, and otherwise --drop {name}"
    )


def table_warnings(
    config: Config, table: Table, learns: bool, reads_label: bool = True
) -> list[str]:
    """Return the warnings about a table that is given to a model whose schema is settled."""
    columns = bind(config, table, reads_label)
    found = [*_warnings_about_digits(table, columns), *warnings_about_dates(config, table, columns)]
    if table.layout:  # a frame, which an estimator checks at every call, has no separator
        found += warnings_about_points(config, table, columns, forms_of(config, columns))
    if table.header is None:
        found += _warnings_about_first_row(table)
    if counts_from_zero(schema := schema_of(config), table):
        found += _warnings_about_numbering(schema, table)
    elif reads_label:
        found += _warnings_about_width(schema, table)
    if not config.categories_by_value:
        found += _warnings_about_units(config, table, columns)
    return [*found, *warnings_about_new_columns(config, table)] if learns else found


def warnings_about_new_columns(config: Config, table: Table) -> Iterator[str]:
    """Yield a warning if a table to learn from has columns that the schema lacks."""
    schema = schema_of(config)
    known = {"", *(column.name.casefold() for column in schema)}
    new = [
        name
        for at, name in enumerate(bound_names(schema, table))
        if name.casefold() not in known and at not in table.incidental
    ]
    if new:
        yield warning_about_new_columns(table.name, new)


def warning_about_new_columns(holder: str, new: list[str]) -> str:
    return (
        f"{holder} has the new column{'s' if len(new) > 1 else ''} {list_names(new)}, "
        "which the model passes over; give each its role, as in "
        f"--categorical {new[0][:60]}, or --drop {new[0][:60]}"
    )


def _warnings_about_first_row(table: Table) -> Iterator[str]:
    """Yield a warning if a table that should have no header has the one that pandas adds."""
    columns = (table.sample({at: AS_TEXT})[at] for at in range(table.width))
    matches = (cells.count and cells[0] == str(at) for at, cells in enumerate(columns))
    if table.width >= FEWEST_NUMBERED and all(matches):
        yield (
            f"the first row of {table.name} counts 0, 1, 2 and so on, and is read as an example; "
            "if it is a header, give --header"
        )


def _warnings_about_numbering(schema: Schema, table: Table) -> Iterator[str]:
    """Yield a warning if the table would also do with its numbers read as the schema's own."""
    if schema[-1].role not in FEATURE_ROLES:
        yield (
            f"{table.name} has the columns 1 to {table.width}, which are read as pandas numbers "
            "them, from 0 and without the label; if they count from 1 instead, its predictions "
            f"are wrong, so put the column {len(schema)} back"
        )


def _warnings_about_width(schema: Schema, table: Table) -> Iterator[str]:
    """Yield a warning if columns without names may lack the dropped ones, and not the label."""
    dropped = [column.name for column in schema if column.role == "drop"]
    if dropped and table.width == len(schema) - len(dropped) and goes_by_order(schema, table):
        yield (
            f"{table.name} has {table.width} columns without names, so it is read as having no "
            f"label; if it lacks the dropped column {list_names(dropped)} instead, its "
            "predictions are wrong, so put that back"
        )


def _warnings_about_units(
    config: Config, table: Table, columns: dict[int, Column]
) -> Iterator[str]:
    for at, column in columns.items():
        has_unit = column.role in FEATURE_ROLES and table.column_type(at).has_unit
        if has_unit and not forms_of(config, {at: column})[at].by_value:
            yield (
                f"the column {column.name} holds durations or periods, which this model reads as "
                "bare counts; if it was trained on their text, convert the column to that text"
            )


def _warnings_about_digits(table: Table, columns: dict[int, Column]) -> Iterator[str]:
    """Yield a warning for each column of ids that are too long for the floats that hold them."""
    bounds = {
        at: bound
        for at, column in columns.items()
        if column.role in ("categorical", "tag")
        and math.isfinite(bound := table.column_type(at).exact_up_to)
    }
    for at, cells in table.sample(dict.fromkeys(bounds, AS_NUMBERS)).items():
        if cells.stats().greatest > bounds[at]:
            yield (
                f"the column {columns[at].name} holds floats beyond {bounds[at]:,}, which may have "
                "lost their last digits; keep ids as integers (in pandas, Int64) or strings"
            )


def _spelt_two_ways(cells: Cells) -> tuple[str, str] | None:
    joined = cells.joined(COMPARED_ROWS)
    if joined.isascii() and joined == joined.lower() and b"." not in joined:
        return None  # each cell is plain already, as a column's many ids often are
    spellings: dict[str, str] = {}
    for cell in dict.fromkeys(cells[row].strip() for row in range(min(cells.count, COMPARED_ROWS))):
        plain = unicodedata.normalize("NFKC", cell).casefold().removesuffix(".")
        if spellings.setdefault(plain, cell) != cell and plain not in READ_ALIKE:
            return spellings[plain][:60], cell[:60]
    return None


def warning_about_numbers(role: str, name: str, cells: Cells, stats: ColumnStats) -> str | None:
    """Return a warning if a column that is taken as categorical may be one of numbers."""
    if role == "numeric" or 2 * stats.numbers < stats.present:
        return None
    if not stats.present:
        return f"is empty at first, and taken as categorical; for numbers, give --numeric {name}"
    return (
        f"is mostly numbers, but taken as categorical for cells like "
        f"{cells[stats.first_word][:60]!r}; give --numeric {name} or --categorical {name}"
    )


def better_role(role: str, name: str, heading: str, cells: Cells, stats: ColumnStats) -> str | None:
    """Return a warning if a column seems to need one of the roles that only --auto infers."""
    if role == "numeric":
        if looks_like_identifier(heading, stats):
            return (
                "is taken as numeric, but looks like an identifier; "
                f"give --categorical {name} or --drop {name}, or use --auto"
            )
    elif are_dates(cells):
        return f"is taken as categorical, but holds dates; give --date {name}, or use --auto"
    elif mean_words(cells) >= 5 or is_unspaced(cells):
        return f"is taken as categorical, but looks like prose; give --text {name}, or use --auto"
    return None


def warning_about_strings(name: str, heading: str, cells: Cells) -> str | None:
    """Return a warning if a column whose type is text holds what look like quantities."""
    stats = cells.stats()
    if stats.numbers <= NUMBERS_AS_STRINGS * stats.present:
        return None
    first = {cells[row] for row in range(min(cells.count, COMPARED_ROWS))} - {""}
    if len(first) <= 2 or looks_like_identifier(heading, stats):  # categories suit these
        return None
    return (
        "holds numbers as strings, which are learned as categories; "
        f"give --numeric {name} or --categorical {name}"
    )
