"""How one file writes its numbers and dates, as its first rows or the options say."""

from typing import NamedTuple

from vwlite.options.columns import Column
from vwlite.options.config import Config
from vwlite.readers.tables.dates import DateOrder, date_stats
from vwlite.readers.tables.displayed import DecimalMark
from vwlite.readers.tables.table import AS_TEXT, Selection, Table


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
    dated = {at: AS_TEXT for at, column in columns.items() if column.role == "date"}
    stats = list(map(date_stats, table.sample(dated).values()))
    lead = sum(each.day_first - each.month_first for each in stats)
    shown = "dmy" if lead > 0 else "mdy" if lead < 0 else ""
    return _order_named(shown or config.date_order)


def _order_named(name: str) -> DateOrder:
    return DateOrder[name.upper()] if name else DateOrder.UNKNOWN_ORDER
