"""Each column's role, from the options, the header's conventions, and the table's first rows."""

from collections import Counter
from collections.abc import Callable
from difflib import get_close_matches

from vwlite.core.columns import HEAD_ROLES, ROLES, Column, column_name, find_columns
from vwlite.core.config import Config
from vwlite.core.errors import DataError, UsageError
from vwlite.readers.tables.binding import list_names, names_of
from vwlite.readers.tables.cell_faults import DISPLAYED_NUMBER
from vwlite.readers.tables.cells import Cells, Survey
from vwlite.readers.tables.doubts import GLANCED_ROWS, doubt_about_role, doubts_about_typing
from vwlite.readers.tables.table import Table

Warn = Callable[[str], None]

CONVENTIONS = {"_label": "label", "_tag": "tag"}
NUMERIC_SHARE = 0.9  # of a column's cells; the rest are then bad lines, and not categories


def infer_schema(config: Config, table: Table, warn: Warn) -> list[Column]:
    names = names_of(table)
    roles = _given_roles(config, table, names)
    _check_names(table, names, roles)
    undecided = [at for at in range(table.width) if at not in roles]
    roles |= {at: "categorical" for at in undecided if table.stores_numbers(at) is False}
    sample = table.sample({at: True for at in undecided if at not in roles})
    for at, cells in sample.cells.items():
        survey = cells.survey()
        roles[at] = "numeric" if table.stores_numbers(at) else _role_of(cells, survey)
        heading = table.header[at] if table.header else ""
        doubt = doubt_about_role(roles[at], names[at], heading, cells, survey)
        if doubt and len(sample.lines):
            warn(f"the column {names[at]} {doubt}")
    schema = [Column(roles[at], name) for at, name in enumerate(names)]
    if table.stores_numbers(0) is None:  # its cells are only text
        for doubt in doubts_about_typing(table, schema):
            warn(doubt)
    return schema


def _given_roles(config: Config, table: Table, names: list[str]) -> dict[int, str]:
    roles: dict[int, str] = {}
    for_the_rest = []
    for role in ROLES:
        for reference in _references(config, role, names):
            if reference == "all" and role not in HEAD_ROLES and "all" not in names:
                for_the_rest.append(role)
                continue
            for at in _find(role, reference, table, names):
                if roles.setdefault(at, role) != role:
                    raise UsageError(f"--{roles[at]} and --{role} both name the column {names[at]}")
    if len(set(for_the_rest)) > 1:
        raise UsageError(f"--{for_the_rest[0]} and --{for_the_rest[-1]} cannot both take `all`")
    for at, name in enumerate(names):
        if name in CONVENTIONS or not name:
            role = CONVENTIONS.get(name, "drop")
            roles.setdefault(at, "drop" if role in roles.values() else role)
    return dict.fromkeys(range(table.width), for_the_rest[0]) | roles if for_the_rest else roles


def _references(config: Config, role: str, names: list[str]) -> list[str]:
    given = getattr(config, role)
    if role in HEAD_ROLES:
        return [given] if given else []
    # A name may itself hold a comma.
    return [
        reference.strip()
        for item in given
        for reference in ([item] if find_columns(item, names) else item.split(","))
    ]


def _find(role: str, reference: str, table: Table, names: list[str]) -> list[int]:
    found = find_columns(reference, names)
    if not found:
        close = get_close_matches(column_name(reference), names, n=1)
        hint = f"did you mean {close[0]}?" if close else f"it has {list_names(names)}"
        raise UsageError(f"--{role} {reference}: {table.name} has no such column; {hint}")
    if len(found) > 1 and role in HEAD_ROLES:
        _check_names(table, names, {})
        raise UsageError(f"--{role} takes one column, and {reference!r} stands for {len(found)}")
    return found


def _check_names(table: Table, names: list[str], roles: dict[int, str]) -> None:
    counts = Counter(name.casefold() for name in names)
    for at, name in enumerate(names):
        if roles.get(at) == "drop" or not (name or at in roles):
            continue
        if not name or counts[name.casefold()] > 1:
            problem = f"more than one column {name}" if name else f"no name for column {at + 1}"
            raise DataError(
                f"the header of {table.name} has {problem}; "
                "rename it, or give --no_header if the first row is data"
            )


def _role_of(cells: Cells, survey: Survey) -> str:
    if survey.present and survey.numbers >= NUMERIC_SHARE * survey.present:
        return "numeric"
    if survey.first_word < 0:
        return "categorical"
    # Prices and the like would make poor categories. As numbers, they get a message.
    first = range(survey.first_word, min(cells.count, survey.first_word + GLANCED_ROWS))
    displayed = all(DISPLAYED_NUMBER.fullmatch(cells[row] or "0") for row in first)
    return "numeric" if displayed and not cells[survey.first_word].isdigit() else "categorical"
