"""Counts of a column's cells, to infer its type from."""

from typing import NamedTuple


class ColumnStats(NamedTuple):
    present: int
    numbers: int  # with either decimal mark
    wholes: int
    commas: int  # like 3,75 and unlike 3,750, whose comma may part thousands
    padded: int  # like 007
    counting: int  # one more than the cell above
    greatest: float
    first_word: int  # the row of the first cell that is no number, or -1
    truths: int  # `true` and `false`, which are not counted as numbers
    has_points: bool  # some number can only be read with a decimal point
    grouped: int  # those that can be read with commas between the thousands
    dotted: int  # those that can be read with points between them, unless it `has_points`


class DateStats(NamedTuple):
    present: int
    dates: int  # that are no plain numbers, in either order
    day_first: int  # those that can only be read so
    month_first: int
    in_utc: int  # by their zone, or as counts of seconds
    local: int  # those of another zone
