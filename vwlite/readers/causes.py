"""Why the input may give a poor model, judged by its start. Only a poor model calls for this."""

from collections.abc import Iterator

from vwlite.core.typing import TYPE_CHECKING
from vwlite.options.config import Config
from vwlite.readers.formats import format_of, paths_of
from vwlite.readers.replay import Replays
from vwlite.readers.streams import is_rereadable
from vwlite.readers.text.line_blocks import first_lines

if TYPE_CHECKING:
    from vwlite.readers.tables.cells import Cells

INSPECTED_BYTES = 1 << 12
LARGE = 100  # a number that is far from the scale for which the rates are set


def likely_causes(config: Config) -> list[str]:
    """Return a clause for each cause, with the flag that removes it."""
    paths = list(filter(is_rereadable, paths_of(config)))
    if not paths or config.task.decides:  # the remedies are not for those tasks
        return []
    if not format_of(config, paths[0]).is_table:
        return list(_in_lines(config, paths))
    return [] if config.auto else list(_in_table(config, paths))


def is_far_from_zero(cells: "Cells") -> bool:
    return cells.stats().greatest > LARGE


def _in_lines(config: Config, paths: list[str]) -> Iterator[str]:
    text = first_lines(config, Replays(), paths)[:INSPECTED_BYTES]
    features = [word for line in text.splitlines() for word in _features(line)]
    bare = [word for word in features if b"." in word and not word.strip(b"+-.0123456789e")]
    if 2 * len(bare) > len(features):
        yield f"numbers such as {bare[0].decode()} are taken as names (write each as name:value)"
    names = (word.partition(b":")[0] for word in features)
    ids = [int(name) for name in names if name.isdigit() and len(name) <= 9]
    bits = max(ids, default=0).bit_length() + config.output_bits
    if 2 * len(ids) > len(features) and bits > config.bit_precision:
        yield f"ids beyond -b {config.bit_precision} share their weights (-b {min(bits, 32)})"


def _features(line: bytes) -> list[bytes]:
    """Return the words after a line's label, without the names of namespaces."""
    segments = line.split(b"|")[1:] or [line]
    return [word for segment in segments for word in segment.partition(b" ")[2].split()]


def _in_table(config: Config, paths: list[str]) -> Iterator[str]:
    from vwlite.readers.tables import roles  # lines need not wait for these
    from vwlite.readers.tables.binding import as_text, bind
    from vwlite.readers.tables.reader import preview_first_table

    with preview_first_table(config, paths, Replays()) as table:
        columns = bind(config, table) if table.width else {}
        sample = table.sample({at: as_text(config, each.role) for at, each in columns.items()})
    found: dict[str, str] = {}  # the first column of each kind
    for at, (role, name, _) in columns.items():
        if role == "categorical" and roles.are_dates(sample[at]):
            found.setdefault("the dates in {0} are taken as categories (--date {0})", name)
        elif role in ("categorical", "text") and roles.is_unspaced(sample[at]):
            if not config.char_ngrams:
                found.setdefault("the text in {0} has no spaces (--char_ngrams {0})", name)
        elif role == "numeric" and not config.view and is_far_from_zero(sample[at]):
            which = "{0}, in the run that adds it" if config.initial_regressor else "all"
            found.setdefault(f"the numbers in {{0}} are far from 0 (--piecewise {which})", name)
    yield from (clause.format(name) for clause, name in found.items())
