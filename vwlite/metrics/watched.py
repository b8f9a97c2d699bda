"""The columns and numbers that are checked for drift, and what a model knows of each.

A column that the run adds is left out, since the model knows nothing of it yet.
"""

import math
from collections import Counter
from collections.abc import Iterator

from vwlite.core.hashing import hash_name, utf8
from vwlite.core.typing import NamedTuple
from vwlite.features.encoding import NumberEncoding
from vwlite.options.columns import MISSING_SUFFIX, Column, namespace_seed, schema_of
from vwlite.options.config import Config


class WatchedColumn(NamedTuple):
    """A column without views, which is known by the namespace that it has to itself."""

    column: Column
    seed: int
    missing_hash: int  # of `name=NA`


class WatchedNumber(NamedTuple):
    """A number with views, which is known by its hash. It need not be of a table."""

    column: Column
    encoding: NumberEncoding

    @property
    def ends(self) -> tuple[float, float]:
        """Return the ends of its curve. A date is expected to pass its own, so has none."""
        ends = {end for view, _ in self.encoding.views for end in view.ends}
        has_ends = len(ends) > 1 and self.column.role == "numeric"
        return (min(ends), max(ends)) if has_ends else (-math.inf, math.inf)

    @property
    def has_times(self) -> bool:
        """Return whether it is a date most of whose knots, which count days, are not whole."""
        if self.column.role != "date":
            return False
        curves = (view for view, _ in self.encoding.views if view.kind.isdecimal())
        knots = [knot for view in curves for knot in view.numbers]
        return 2 * sum(knot % 1 > 0 for knot in knots) > len(knots)


def watched_columns(config: Config, numbers: list[NumberEncoding]) -> Iterator[WatchedColumn]:
    roles = ("categorical", *(("numeric", "bucket", "date") if config.mark_missing else ()))
    parts = [part for column in schema_of(config) for part in column.parts]
    sharers = Counter(part.namespace for part in parts)
    left_out = {*config.added_columns, *(number.source for number in numbers)}
    for part in parts:
        if part.role in roles and sharers[part.namespace] == 1 and part.name not in left_out:
            seed = namespace_seed(config, part.namespace)
            yield WatchedColumn(part, seed, hash_name(utf8(part.feature + MISSING_SUFFIX), seed))


def watched_numbers(config: Config, numbers: list[NumberEncoding]) -> Iterator[WatchedNumber]:
    columns = {column.name: column for column in schema_of(config)}
    for number in numbers:
        if (name := number.source) not in config.added_columns:
            yield WatchedNumber(columns.get(name) or Column("numeric", name), number)
