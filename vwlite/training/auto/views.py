"""Choosing a number's views from its values."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from vwlite.options.option import FLOAT32_MAX
from vwlite.options.views import EXACT, IMPUTE, LINEAR, View
from vwlite.training.auto.contents import Number

INTERVALS = (4, 16, 64)  # between the knots on each rung of the ladder
RUNGS = len(INTERVALS) + 1
FEWEST_MISSING = 20  # rows, from which a curve can learn what a missing value means


def empty_view(number: Number) -> View:
    """Return the view that gives no feature, unless the number is missing."""
    return View(number.name, LINEAR, (0, 1, 0, 0))


def linear_view(number: Number) -> View:
    """Return the view that standardises a number. A mostly absent one stays so, to stay sparse."""
    values = number.present.astype(np.float64)
    if not len(values):
        return empty_view(number)
    low, high = float(values.min()), float(values.max())
    if low == high:  # it gives no feature yet, but needs room in case later rows differ
        room = max(abs(low), 1)
        limits = max(low - room, -FLOAT32_MAX), min(high + room, FLOAT32_MAX)
        return View(number.name, LINEAR, (low, room, *limits))
    centre = values.mean() if 2 * np.count_nonzero(values) > len(values) else 0.0
    present = values if centre else values[values != 0]
    scale = float(np.float32(np.sqrt(np.mean((present - centre) ** 2))))
    return View(number.name, LINEAR, (centre, scale or 1, low, high))


def ladder(number: Number) -> list[View]:
    """Return a view for each rung, from coarse to fine. Where two would coincide, one repeats."""
    values = np.sort(number.present)
    distinct = np.unique(values)
    if len(distinct) < 2:
        return [linear_view(number)] * RUNGS
    views: list[View] = []
    for intervals in INTERVALS:
        knots = distinct
        if len(distinct) > intervals + 1:
            knots = _quantiles(values, intervals)
            if len(knots) <= intervals // 4:  # most rows have one value, and the rest need a curve
                knots = np.union1d(knots, _quantiles(distinct, intervals // 4))
        view = View(number.name, str(intervals), tuple(knots.tolist()))
        views.append(views[-1] if views and views[-1].numbers == view.numbers else view)
    # Values that recur may be codes, which only look like quantities.
    recurs = INTERVALS[-1] + 1 < len(distinct) <= len(values) / 2 and not number.is_date
    return [*views, View(number.name, EXACT) if recurs else views[-1]]


def _quantiles(ascending: NDArray[np.float32], intervals: int) -> NDArray[np.float32]:
    return np.unique(ascending[np.arange(intervals + 1) * (len(ascending) - 1) // intervals])


def imputing_views(numbers: Iterable[Number], ladders: Iterable[Sequence[View]]) -> list[View]:
    """Return a view for each curve whose number is hardly ever missing. A curve holds a part of the
    intercept, which a missing value would lose until it had learned its own."""
    views = []
    for number, own in zip(numbers, ladders, strict=True):
        if own[0].kind == LINEAR:
            continue
        present = number.present
        if len(number.values) - len(present) < FEWEST_MISSING:
            usual = present.max() if number.is_date else np.quantile(present, 0.5, method="lower")
            views.append(View(number.name, IMPUTE, (float(usual),)))
    return views


def as_option(views: list[View]) -> list[str]:
    return list(map(str, dict.fromkeys(views)))
