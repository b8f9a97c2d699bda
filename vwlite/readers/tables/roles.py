"""What a column of words or numbers looks like: dates, prose or an identifier."""

import re

from vwlite.readers.tables.cells import Cells, ColumnStats
from vwlite.readers.tables.dates import date_stats

INSPECTED_ROWS = 20
DATED_SHARE = 0.9  # of the cells; the rest are then bad lines
VARIED_SHARE = 0.2  # of the cells that must differ for phrases to be text, and not categories
MANY_PHRASES = 1000  # which are text whatever their share
UNIQUE_SHARE = 0.995
SIGN_OF_DATE = rb"\d[-/.: ]|[a-z] \d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
UNSPACED = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\U00020000-\U0003ffff]")


def automatic_role(role: str, heading: str, cells: Cells) -> str:
    """Return the role that --auto gives a column, from its usual one and its cells as text."""
    stats, distinct = cells.stats(), len(cells.categories())
    is_unique = stats.present >= INSPECTED_ROWS and distinct >= UNIQUE_SHARE * stats.present
    if role == "numeric":
        if not looks_like_identifier(heading, stats):
            return role
        return "drop" if is_unique else "categorical"
    if are_dates(cells):
        return "date"
    is_varied = distinct >= min(VARIED_SHARE * stats.present, MANY_PHRASES)
    if is_varied and (mean_words(cells) >= 2 or is_unspaced(cells)):
        return "text"
    return "drop" if is_unique else role


def are_dates(cells: Cells) -> bool:
    if not re.search(SIGN_OF_DATE, cells.joined(INSPECTED_ROWS).lower()):  # to spare most columns
        return False
    stats = date_stats(cells)
    return stats.dates >= DATED_SHARE * stats.present > 0


def _first_cells(cells: Cells) -> list[str]:
    return [cell for row in range(min(cells.count, 5 * INSPECTED_ROWS)) if (cell := cells[row])]


def mean_words(cells: Cells) -> float:
    first = _first_cells(cells)
    return sum(len(cell.split()) for cell in first) / max(len(first), 1)


def is_unspaced(cells: Cells) -> bool:
    """Return whether the cells are sentences in a script that has no spaces."""
    if cells.joined(INSPECTED_ROWS).isascii():
        return False
    first = _first_cells(cells)
    return len(UNSPACED.findall("".join(first))) >= 5 * len(first) > 0


def looks_like_identifier(heading: str, stats: ColumnStats) -> bool:
    if not stats.numbers or stats.wholes < stats.numbers:
        return False
    is_named_so = re.search(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$", heading.strip())
    counts_rows = stats.numbers >= INSPECTED_ROWS and stats.counting >= 0.98 * stats.numbers - 1
    return bool(is_named_so or counts_rows or stats.padded or stats.greatest >= 1e12)
