"""A *view* turns one number of a row into features. The stored option `view` lists them."""

import math
from array import array
from itertools import pairwise

from vwlite.core.errors import UsageError
from vwlite.core.typing import NamedTuple
from vwlite.options.columns import Column

# Any other kind is hats, named by about how many there are. An imputing view makes no features: it
# has the value that the number's other views take a missing one for.
EXACT, LINEAR, IMPUTE = "exact", "linear", "impute"
MOST_KNOTS = 1025


class View(NamedTuple):
    source: str  # the number: a column's name, or `namespace|name`
    kind: str
    # Hats have their knots. A linear view has a centre, a scale, and the range to clamp to.
    numbers: tuple[float, ...] = ()

    def __str__(self) -> str:
        numbers = ",".join(map(_shortest, self.numbers))
        return f"{self.source}@{self.kind}" + (f":{numbers}" if numbers else "")

    @property
    def column(self) -> Column:
        return Column("numeric", self.source)

    @property
    def namespace(self) -> str:
        """Return the name of the namespace that its features are in."""
        return f"{self.column.title.replace('|', '^')}@{self.kind}"

    @property
    def ends(self) -> tuple[float, ...]:
        """Return the least and the greatest value that it tells apart, if it has such limits."""
        return self.numbers[2:] if self.kind == LINEAR else self.numbers[:1] + self.numbers[-1:]

    @classmethod
    def parse(cls, text: str) -> "View":
        name, _, listed = text.partition(":")
        source, _, kind = name.rpartition("@")
        try:
            numbers = tuple(array("f", map(float, listed.split(",")))) if listed else ()
        except ValueError:
            numbers = (math.nan,)
        view = cls(source, kind, numbers)
        if not (source and all(map(math.isfinite, numbers)) and view._has_its_numbers()):
            raise UsageError(
                f"--view takes NAME@N:KNOT,KNOT,... with 2 to {MOST_KNOTS} rising knots, "
                "NAME@exact, NAME@linear:CENTRE,SCALE,LOW,HIGH or NAME@impute:VALUE, "
                f"not {text[:60]!r}"
            )
        return view

    def _has_its_numbers(self) -> bool:
        numbers = self.numbers
        if self.kind == EXACT:
            return not numbers
        if self.kind == IMPUTE:
            return len(numbers) == 1
        if self.kind == LINEAR:
            return len(numbers) == 4 and numbers[1] > 0 and numbers[2] <= numbers[3]
        rises = all(low < high for low, high in pairwise(numbers))
        return self.kind.isdecimal() and 2 <= len(numbers) <= MOST_KNOTS and rises


def _shortest(number: float) -> str:
    """Return few digits that give the same float32."""
    single = array("f", [number])
    spellings = (f"{single[0]:.{digits}g}" for digits in range(7, 10))
    return next(each for each in spellings if array("f", [float(each)]) == single)
