"""How one file writes its numbers and dates, as its first rows or the options say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vwlite.options.columns import Column
from vwlite.options.config import Config
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.dates import DateOrder, date_stats
from vwlite.readers.tables.displayed import DecimalMark
from vwlite.readers.tables.roles import INSPECTED_ROWS
from vwlite.readers.tables.table import AS_TEXT, Selection, Table

DATE_AND_HOUR = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])"


class Conventions(NamedTuple):
    mark: DecimalMark
    order: DateOrder
    has_thousands: bool  # commas part them

    @classmethod
    def of(
        cls, config: Config, table: Table, columns: dict[int, Column], wanted: Selection
    ) -> "Conventions":
        mark, has_thousands = _decimal_mark(config, table, wanted)
        return cls(mark, _date_order(config, table, columns), has_thousands)

    @classmethod
    def stored_in(cls, config: Config) -> "Conventions":
        """Return those that the model or the options give, for rows with no others to judge by."""
        order = _order_named(config.date_order)
        if config.decimal_comma:
            return cls(DecimalMark.COMMA, order, False)
        mark = DecimalMark.POINT if config.thousands_comma else DecimalMark.UNKNOWN_MARK
        return cls(mark, order, config.thousands_comma)

    @property
    def options(self) -> dict[str, object]:
        """Return what a model stores of them, for later files that could be read either way."""
        found: dict[str, object] = {"thousands_comma": True} if self.has_thousands else {}
        return found | ({"date_order": self.order.name.lower()} if self.order else {})


def _decimal_mark(config: Config, table: Table, wanted: Selection) -> tuple[DecimalMark, bool]:
    if config.decimal_comma:
        return DecimalMark.COMMA, False
    texts = {
        at: form
        for at, form in wanted.items()
        if form.as_numbers and not table.column_type(at).holds_numbers
    }
    sample = table.sample(texts) if table.may_hold_commas() else {}
    stats = [cells.stats() for cells in sample.values()]
    if any(each.commas for each in stats):
        return DecimalMark.COMMA, False
    if config.thousands_comma or any(each.has_points for each in stats):
        return DecimalMark.POINT, any(each.grouped for each in stats)
    return DecimalMark.UNKNOWN_MARK, False


def _date_order(config: Config, table: Table, columns: dict[int, Column]) -> DateOrder:
    return _order_named(_order_shown(_first_dates(table, columns)) or config.date_order)


def _first_dates(table: Table, columns: dict[int, Column]) -> dict[int, Cells]:
    return table.sample({at: AS_TEXT for at, column in columns.items() if column.role == "date"})


def _order_shown(dates: dict[int, Cells]) -> str:
    lead = sum(each.day_first - each.month_first for each in map(date_stats, dates.values()))
    return "dmy" if lead > 0 else "mdy" if lead < 0 else ""


def warnings_about_dates(config: Config, table: Table, columns: dict[int, Column]) -> Iterator[str]:
    dates = _first_dates(table, columns)
    if config.date_order and (shown := _order_shown(dates)) not in ("", config.date_order):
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
