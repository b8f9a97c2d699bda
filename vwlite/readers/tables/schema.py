"""Inferring each column's role from the options, the header and the table's first rows."""

from collections.abc import Callable, Iterator, Sequence

from vwlite.callbacks import list_names
from vwlite.core.errors import DataError, UsageError
from vwlite.options.columns import (
    FEATURE_ROLES,
    HEAD_ROLES,
    ROLES,
    Column,
    ColumnFinder,
    column_name,
    listed_names,
    positions_by_name,
)
from vwlite.options.config import UNIFORM, Config
from vwlite.readers.tables import schema_warnings
from vwlite.readers.tables.binding import names_of
from vwlite.readers.tables.cells import ColumnStats
from vwlite.readers.tables.roles import automatic_role
from vwlite.readers.tables.spellings import has_other_spellings
from vwlite.readers.tables.table import AS_NUMBERS, AS_TEXT, IN_THE_INDEX, Table

CONVENTIONS = {"_label": "label", "_tag": "tag"}
NUMERIC_SHARE = 0.9  # of a column's cells; the rest are then bad lines, and not categories


def infer_schema(config: Config, table: Table, warn: Callable[[str], None]) -> list[Column]:
    names = names_of(table)
    headings = table.header or [""] * table.width
    roles = _given_roles(config, table, names, warn)
    _check_names(table, names, roles)
    undecided = {
        at: table.column_type(at).holds_numbers for at in range(table.width) if at not in roles
    }
    roles |= {at: "categorical" for at, numbers in undecided.items() if numbers is False}
    sample = table.sample({at: AS_NUMBERS for at in undecided if at not in roles})
    for at, cells in sample.items():
        stats = cells.stats()
        roles[at] = "numeric" if undecided[at] else _role_of(stats)
        warning = schema_warnings.warning_about_numbers(roles[at], names[at], cells, stats)
        if not (warning or config.auto):
            warning = schema_warnings.better_role(roles[at], names[at], headings[at], cells, stats)
        if warning and cells.count:
            if config.task.decides or config.is_action_table:
                warning = warning.removesuffix(", or use --auto")
            warn(f"the column {names[at]} {warning}")
    for at, cells in table.sample(dict.fromkeys(undecided if config.auto else (), AS_TEXT)).items():
        roles[at] = automatic_role(roles[at], headings[at], cells)
    strings = {at: AS_TEXT for at in undecided if table.column_type(at).holds_strings}
    for at, cells in table.sample(strings).items():
        if warning := schema_warnings.warning_about_strings(
            names[at], (table.header or names)[at], cells
        ):
            warn(f"the column {names[at]} {warning}")
    schema = [Column(roles[at], name) for at, name in enumerate(names)]
    if table.layout:
        for warning in schema_warnings.warnings_about_typing(table, schema):
            warn(warning)
    return schema


def needs_categories_by_value(table: Table, schema: list[Column]) -> bool:
    return any(columns_to_go_by_value(table, schema))


def columns_to_go_by_value(table: Table, schema: list[Column]) -> Iterator[Column]:
    """Yield each column whose values would make other features if another type held them."""
    categories = []
    for at, column in enumerate(schema):
        is_category = column.role in ("categorical", "action")
        if is_category or column.role in FEATURE_ROLES:
            if (kind := table.column_type(at)).has_unit or (is_category and kind.has_scale):
                yield column
            elif is_category:
                categories.append(at)
    for at, cells in table.sample(dict.fromkeys(categories, AS_TEXT)).items():
        if has_other_spellings(cells):
            yield schema[at]


def _given_roles(
    config: Config, table: Table, names: list[str], warn: Callable[[str], None]
) -> dict[int, str]:
    roles: dict[int, str] = {}
    for_the_rest = []
    finder, has_all = ColumnFinder(names), "all" in names
    for role in ROLES:
        for reference in references(getattr(config, role), finder):
            if (role, reference) == ("propensity", UNIFORM):
                continue
            if reference == "all" and role not in HEAD_ROLES and not has_all:
                for_the_rest.append(role)
                continue
            found = finder.find(reference)
            check_found(role, reference, found, table, names)
            for at in found:
                if roles.setdefault(at, role) != role:
                    raise UsageError(f"--{roles[at]} and --{role} both name the column {names[at]}")
    if len(set(for_the_rest)) > 1:
        raise UsageError(f"--{for_the_rest[0]} and --{for_the_rest[-1]} cannot both take `all`")
    for at, name in enumerate(names):
        if name in CONVENTIONS and CONVENTIONS[name] not in roles.values():
            roles.setdefault(at, CONVENTIONS[name])
        elif name in CONVENTIONS or not name:
            roles.setdefault(at, "drop")
    crossed = {at for name in references(config.cross, finder) for at in finder.find(name)}
    for at in sorted({*table.incidental} - crossed - roles.keys()):
        roles[at] = "drop"
        if "drop" not in for_the_rest and (warning := schema_warnings.about_index(table, at)):
            warn(warning)
    return dict.fromkeys(range(table.width), for_the_rest[0]) | roles if for_the_rest else roles


def references(given: str | Sequence[str], finder: ColumnFinder) -> list[str]:
    """Return each column that an option names. A name may itself hold a comma."""
    if isinstance(given, str):
        return [given] if given else []
    return [
        reference
        for item in given
        for reference in ([item.strip()] if finder.find(item) else listed_names(item))
    ]


def check_found(
    role: str, reference: str, found: Sequence[int], table: Table, names: list[str]
) -> None:
    if not found:
        from difflib import get_close_matches  # slow to import

        close = get_close_matches(column_name(reference), [*filter(None, names)], n=1)
        hint = f"did you mean {close[0]}?" if close else f"it has {list_names(names)}"
        if column_name(reference) in map(column_name, table.index):
            hint = f"it {IN_THE_INDEX}"
        if "*" in reference:
            hint = "for many columns, give a range of their positions, such as 3-9"
        raise UsageError(f"--{role} {reference}: {table.name} has no such column; {hint}")
    if len(found) > 1 and role in HEAD_ROLES:
        _check_names(table, names, {})
        raise UsageError(f"--{role} takes one column, and {reference!r} stands for {len(found)}")


def _check_names(table: Table, names: list[str], roles: dict[int, str]) -> None:
    positions = positions_by_name(names)
    for at, name in enumerate(names):
        if roles.get(at) == "drop" or not (name or at in roles):
            continue
        if not name:
            problem = f"no name for column {at + 1}"
        elif len(twins := positions[name.casefold()]) > 1:
            problem = f"more than one column {name}"
            if len(headings := {(table.header or names)[each]: None for each in twins}) > 1:
                first, second, *_ = headings
                problem += f": {first!r} and {second!r} differ only in case or spacing"
        else:
            continue
        or_else = ", or give --no_header if the first row is data" if table.layout else ""
        raise DataError(f"the header of {table.name} has {problem}; rename it{or_else}")


def _role_of(stats: ColumnStats) -> str:
    if stats.present and stats.numbers >= NUMERIC_SHARE * stats.present:
        return "numeric"
    if stats.truths and stats.truths + stats.numbers == stats.present:
        return "numeric"
    return "categorical"
