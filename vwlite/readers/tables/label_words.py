"""The words of a table's label column. They are all found before learning starts, however late
they first occur, so that every thread, pass and worker gives a word the same number."""

from collections.abc import Iterable

from vwlite.core.errors import DataError, UsageError
from vwlite.options.config import Config
from vwlite.readers.tables.binding import bind, list_names
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.table import Table


def label_position(config: Config, table: Table) -> int | None:
    columns = bind(config, table) if table.width else {}
    return next((at for at, column in columns.items() if column.role == "label"), None)


def are_words(config: Config, first: Cells) -> bool:
    stats = first.stats()
    return bool(config.positive) or 2 * stats.numbers < stats.present


def collect_words(known: Iterable[str], labels: Iterable[Cells], most: int) -> list[str]:
    """Return up to `most` words in order of first appearance, reading no further than needed."""
    words = dict.fromkeys(known)
    remaining = iter(labels)
    while len(words) < most and (cells := next(remaining, None)) is not None:
        words |= dict.fromkeys(cells.categories())
    return list(words)[:most]


def two_words(config: Config, first: Cells, labels: Iterable[Cells]) -> list[str]:
    """Return the negative word, then the positive one."""
    words = sorted(collect_words(first.categories(), labels, most=2))
    if len(seen := first.categories()) > 2:
        raise UsageError(
            f"the labels are {len(seen)} or more words ({list_names(list(map(repr, seen)))}); "
            "give their number with --oaa, or spell two of them one way each"
        )
    if len(words) < 2:
        raise DataError(f"every label is {words[0] if words else ''!r}; learning takes two words")
    if config.positive:
        named = [word for word in words if word == config.positive]
        named = named or [word for word in words if word.casefold() == config.positive.casefold()]
        if not named:
            raise UsageError(f"--positive must be {words[0]!r} or {words[1]!r}")
        words.sort(key=lambda word: word == named[0])
    return words
