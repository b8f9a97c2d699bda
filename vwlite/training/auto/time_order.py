"""Rows that come in order of a date, whose model is then likely to predict later ones."""

import numpy as np

from vwlite.options.views import View
from vwlite.training.auto.contents import Number
from vwlite.training.auto.folds import PERIOD, Fold
from vwlite.training.auto.views import linear_view

FEWEST_ROWS = 500
MOST_DISORDER = 0.05  # a date's mean distance from its sorted rank, over the ranks' deviation


class TimeOrder:
    def __init__(self, numbers: list[Number], rows: int) -> None:
        dates = [each for each in numbers if each.is_date and rows >= FEWEST_ROWS]
        rising, falling = (
            {each.name for each in dates if _is_sorted(each, step)} for step in (1, -1)
        )
        self._dates, self._step = (rising, 1) if rising else (falling, -1)

    @property
    def is_known(self) -> bool:
        return bool(self._dates)

    def fold(self, rows: int) -> Fold:
        """Hold out the latest tenth of the rows."""
        learned, held_out = np.split(np.arange(rows)[:: self._step], [rows - rows // PERIOD])
        return Fold(np.sort(learned), np.sort(held_out), holdout_after=len(learned))

    def for_knots(self, number: Number) -> Number:
        """Rows to come lie past a date's last knot, so give that knot a tenth of the rows. With
        only the last few days', it would carry their accidents into the future."""
        if number.name not in self._dates:
            return number
        values = number.values[:: self._step]
        return number._replace(values=values[: len(values) - len(values) // PERIOD])

    def line(self, number: Number) -> View:
        """Return a number's linear view. A date's goes on as far as its test on the latest rows."""
        view = linear_view(number)
        if number.name not in self._dates:
            return view
        centre, scale, first, last = view.numbers
        return view._replace(numbers=(centre, scale, first, last + (last - first) / PERIOD))


def _is_sorted(date: Number, step: int) -> bool:
    """Return whether the dates rise, or with a step of -1 fall, but for a few or by a little."""
    days = date.present[::step]
    if len(days) < 2:
        return False
    in_order = np.sort(days)  # ranks, since a placeholder such as 9999-12-31 would outweigh all
    ranks = in_order.searchsorted(days, "left") + in_order.searchsorted(days, "right")
    disorder, deviation = np.abs(ranks - np.sort(ranks)).mean(), np.abs(ranks - ranks.mean()).mean()
    return bool(disorder < MOST_DISORDER * deviation)
