"""How one file writes its numbers and dates, as its first rows or the options say."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vwlite.options.columns import Column
from vwlite.options.config import Config
from vwlite.readers.tables.cells import Cells, ColumnStats
from vwlite.readers.tables.column_stats import DateStats
from vwlite.readers.tables.dates import DateOrder, date_stats
from vwlite.readers.tables.displayed import DecimalMark
from vwlite.readers.tables.roles import INSPECTED_ROWS
from vwlite.readers.tables.table import AS_TEXT, Selection, Table
from vwlite.readers.tables.zones import warnings_about_zones, zones_expected, zones_shown

DATE_AND_HOUR = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])"


class Conventions(NamedTuple):
    mark: DecimalMark
    order: DateOrder
    has_thousands: bool  # the other mark parts them
    zones: tuple[str, ...]  # as --time_zone

    @classmethod
    def of(
        cls, config: Config, table: Table, columns: dict[int, Column], wanted: Selection
    ) -> "Conventions":
        mark, has_thousands = _decimal_mark(config, table, wanted)
        dates = _stats_by_name(_first_dates(table, columns), columns)
        order = _order_named(_order_shown(dates.values()) or config.date_order)
        zones = config.time_zone or tuple(map("=".join, zones_shown(dates).items()))
        return cls(mark, order, has_thousands, zones)

    @classmethod
    def stored_in(cls, config: Config) -> "Conventions":
        """Return those that the model or the options give, for rows with no others to judge by."""
        order = _order_named(config.date_order)
        return cls(_mark_of_options(config), order, False, config.time_zone)

    @property
    def options(self) -> dict[str, object]:
        """Return what a model stores of them, for later files that could be read either way."""
        name = "thousands_point" if self.mark == DecimalMark.COMMA else "thousands_comma"
        found: dict[str, object] = {name: True} if self.has_thousands else {}
        found |= {"time_zone": self.zones} if self.zones else {}
        return found | ({"date_order": self.order.name.lower()} if self.order else {})


def _mark_of_options(config: Config) -> DecimalMark:
    if config.decimal_comma or (config.thousands_point and not config.thousands_comma):
        return DecimalMark.COMMA
    return DecimalMark.POINT if config.thousands_comma else DecimalMark.UNKNOWN_MARK


def _decimal_mark(config: Config, table: Table, wanted: Selection) -> tuple[DecimalMark, bool]:
    if config.decimal_comma:
        stats = _stats_of_numbers(table, wanted, ".")
        return DecimalMark.COMMA, any(each.dotted for _, each in stats)
    mark = _mark_of_options(config)
    if mark == DecimalMark.COMMA and _separator(table) == ",":
        mark = DecimalMark.UNKNOWN_MARK
    doubtful = ",." if mark == DecimalMark.COMMA else ","
    found = [each for _, each in _stats_of_numbers(table, wanted, doubtful)]
    if any(each.commas for each in found):
        return DecimalMark.COMMA, any(each.dotted for each in found)
    if mark == DecimalMark.POINT or any(each.has_points for each in found):
        return DecimalMark.POINT, any(each.grouped for each in found)
    return mark, False


def _separator(table: Table) -> str:
    return table.layout.separator if table.layout and table.width > 1 else ""


def _stats_of_numbers(
    table: Table, wanted: Selection, marks: str
) -> Iterator[tuple[int, ColumnStats]]:
    """Yield those of each column of numbers as text, unless no cell has one of some marks."""
    texts = {
        at: form
        for at, form in wanted.items()
        if form.as_numbers and not table.column_type(at).holds_numbers
    }
    sample = table.sample(texts) if any(map(table.may_hold, marks)) else {}
    return ((at, cells.stats()) for at, cells in sample.items())


def warnings_about_points(
    config: Config, table: Table, columns: dict[int, Column], wanted: Selection
) -> Iterator[str]:
    """Yield a warning if points are read as decimal, though semicolons or the model's own table
    suggest that they part thousands."""
    if config.thousands_point:
        is_doubtful = _separator(table) == ","
    else:
        is_doubtful = _separator(table) == ";" and not config.initial_regressor
    if not is_doubtful or config.decimal_comma or config.thousands_comma:
        return
    dotted = []
    for at, stats in _stats_of_numbers(table, wanted, "."):
        if stats.commas or stats.has_points:
            return
        dotted += [columns[at].name] if stats.dotted else []
    if dotted:
        yield (
            f"the column {dotted[0]} has numbers like 1.234, which are read as fractions; give "
            "--decimal_comma if the point parts thousands, or else --thousands_comma"
        )


def _first_dates(table: Table, columns: dict[int, Column]) -> dict[int, Cells]:
    return table.sample({at: AS_TEXT for at, column in columns.items() if column.role == "date"})


def _stats_by_name(dates: dict[int, Cells], columns: dict[int, Column]) -> dict[str, DateStats]:
    return {columns[at].name: date_stats(cells) for at, cells in dates.items()}


def _order_shown(dates: Iterable[DateStats]) -> str:
    lead = sum(each.day_first - each.month_first for each in dates)
    return "dmy" if lead > 0 else "mdy" if lead < 0 else ""


def warnings_about_dates(config: Config, table: Table, columns: dict[int, Column]) -> Iterator[str]:
    dates = _first_dates(table, columns)
    stats = _stats_by_name(dates, columns) if config.date_order or config.time_zone else {}
    yield from warnings_about_zones(zones_expected(config), stats)
    if config.date_order and (shown := _order_shown(stats.values())) not in ("", config.date_order):
        yield (
            f"{table.name} has dates that fit only the order {shown}, so all of its dates are read "
            f"in that order, and not as {config.date_order}; if that is right, give --date_order "
            f"{shown}"
        )
    for at, cells in dates.items():
        first = list(filter(None, map(cells.category, range(min(cells.count, INSPECTED_ROWS)))))
        if first and all(re.fullmatch(DATE_AND_HOUR, each) for each in first):
            yield (
                f"the column {columns[at].name} is read as seconds since 1970, but {first[0]} "
                "looks like a date and an hour; if it is, write it as in 2024-03-01 10:00"
            )


def _order_named(name: str) -> DateOrder:
    return DateOrder[name.upper()] if name else DateOrder.UNKNOWN_ORDER
