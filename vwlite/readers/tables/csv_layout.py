"""Detecting a CSV file's separator, header and title lines from its start."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError, UsageError
from vwlite.core.hashing import utf8
from vwlite.options.columns import ROLES, column_name, listed_names, schema_of
from vwlite.options.config import Config
from vwlite.readers.tables.csv_splitter import STRAY_QUOTE_PROBLEM, Records, split_unchecked
from vwlite.readers.tables.table import Layout

SEPARATORS = "\t;,|"  # the first wins a tie: beside semicolons, commas are decimal marks
JUDGED_ROWS = 50
ALIGNED_SHARE = 0.9  # of those, that must have one width for spaces to be the separator
LONGEST_CELL = 1 << 17  # characters; a longer one suggests an open quote, or the wrong separator


class _Row(NamedTuple):
    cells: list[str]
    end_line: int

    @property
    def filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))


def find_layout(config: Config, name: str, start: bytes) -> Layout:
    """Return the layout of a file, given its first lines without a byte-order mark."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in start[: start.find(b"\n")]:
        raise DataError(
            f"{name} is not UTF-8 text; read UTF-16 with --encoding utf-16, save a workbook as "
            "CSV, and read compressed data with --compressed"
        )
    lines = [line.decode(errors="replace") + "\n" for line in start.split(b"\n", 500)[:-1]]
    if len(lines) <= 1 and b"\r" in start.rstrip():
        raise DataError(f"{name}: its lines end in CR alone; they must end in LF or CRLF")
    if config.stream_layout:
        return _continued(Layout(**config.stream_layout), lines) if start else Layout()
    separators = _given_separator(config)
    if lines and (declared := re.fullmatch(r'"?sep=([\t -~])"?\s*', lines[0])):  # as Excel reads it
        separators, lines[0] = separators or declared[1], "\n"
    expected, text = _expected_names(config), "".join(lines).encode()
    readings = {
        each: list(islice(_rows(text, each), JUDGED_ROWS)) for each in separators or SEPARATORS
    }
    separator = max(readings, key=lambda each: _score(readings[each], expected, each))
    if not (rows := readings[separator]):
        if any(line.strip(f" \r\n{SEPARATORS}") for line in lines):
            raise DataError(f"{name}: the first row cannot be read; check its quotes")
        return Layout()
    aligned = [] if separators else _aligned_rows(text, rows, expected)
    if aligned:
        separator, rows = " ", aligned
    header, width, above, title_lines = None, _usual_width(rows)[0], 0, 0
    if _has_header(config, rows[0]):
        found = _header_row(rows, expected, width)
        header, width, above = found.cells, len(found.cells), found.end_line
        title_lines = rows.index(found)
        if "\ufffd" in "".join(header):
            raise DataError(
                f"{name}:{above}:1: the header is not UTF-8; "
                "name the encoding, as in --encoding cp1252"
            )
    if config.csv_header:
        names = utf8(re.sub(r"[\r\n]", " ", config.csv_header))
        header = list(map(os.fsdecode, next(split_unchecked(names + b"\n", ","))[0]))
        if len(header) != width:
            raise UsageError(f"--csv_header has {len(header)} names, and {name} {width} columns")
    quotes = separator != "\t" or not _has_bare_quotes(start, width, config.bare_quotes)
    header_line = lines[above - 1] if above else ""
    return Layout(separator, quotes, width, header, title_lines, above, header_line, bool(aligned))


def _continued(earlier: Layout, lines: list[str]) -> Layout:
    """Return the layout of a resumed stream, which may or may not repeat its header."""
    first = lines[: earlier.lines_above_rows]
    above = first.index(earlier.header_line) + 1 if earlier.header_line in first else 0
    return earlier._replace(title_lines=0, lines_above_rows=above)


def _given_separator(config: Config) -> str:
    separator = config.csv_separator.replace("\\t", "\t")
    if not re.fullmatch(r"[\t !#-~]?", separator):
        raise UsageError(
            f"--csv_separator takes one ASCII character other than a quote, not {separator!r}"
        )
    return separator


def _expected_names(config: Config) -> set[str]:
    """Return the column names in the options and the model. Numbers could be any cell."""
    names = {"_label", *(column.name for column in schema_of(config))}
    for role in ROLES:
        given = getattr(config, role)
        names.update(listed_names(given if isinstance(given, str) else ",".join(given)))
    return {column_name(name) for name in names if name.strip("0123456789- ")} - {"all"}


def _aligned_rows(text: bytes, unsplit: list[_Row], expected: set[str]) -> list[_Row]:
    """Return the rows as columns aligned by spaces, if no separator parts them and spaces do. Their
    names or numbers must tell them from one column of text."""
    if _usual_width(unsplit)[0] > 1 or _matches(unsplit[0], expected):
        return []
    rows = list(islice(_rows(text, " ", is_aligned=True), JUDGED_ROWS))
    if not rows or (usual := _usual_width(rows))[0] == 1 or usual[1] < ALIGNED_SHARE:
        return []
    cells = [cell for row in rows for cell in row.cells]
    numbers = sum(not cell.strip("+-.0123456789eE") for cell in cells)
    return rows if _matches(rows[0], expected) or 2 * numbers > len(cells) else []


def _rows(text: bytes, separator: str, is_aligned: bool = False) -> Iterator[_Row]:
    """Yield the rows that are not blank, up to a fault, which is reported when it is read."""
    for cells, line in split_unchecked(text, separator, is_aligned):
        row = _Row(list(map(bytes.decode, cells)), line)
        if max(map(len, row.cells)) > LONGEST_CELL:
            return
        if any(map(str.strip, row.cells)):
            yield row


def _usual_width(rows: list[_Row]) -> tuple[int, float]:
    """Return the commonest number of cells, and the share of the rows that have it."""
    counts = Counter(len(row.cells) for row in rows)
    width = max(counts, key=lambda each: (counts[each], each))
    return width, counts[width] / len(rows)


def _matches(row: _Row, expected: set[str]) -> int:
    return len(expected.intersection(map(column_name, set(row.cells))))


def _score(rows: list[_Row], expected: set[str], separator: str) -> tuple[int, float, bool]:
    if not rows:
        return -1, 0, False
    width, share = _usual_width(rows)
    named = max(_matches(row, expected) for row in rows[:10])
    return named, share * (width > 1), width == 1 and separator == ","


def _header_row(rows: list[_Row], expected: set[str], width: int) -> _Row:
    """Return the header. A title leaves cells empty, so no row that fills them all is skipped."""
    last = next((at for at, row in enumerate(rows) if row.filled == width), len(rows))
    if last == 0:
        return rows[0]
    return max(rows[: last + 1], key=lambda row: (_matches(row, expected), row.filled * 2 > width))


def _has_header(config: Config, first: _Row) -> bool:
    """Return whether there is a header. A model trained without one still recognises its names."""
    if config.header or "header" in config.given:
        return config.header
    known = {column.name for column in schema_of(config)}
    return set(map(column_name, first.cells)) <= known and not "".join(known).isdigit()


def _has_bare_quotes(start: bytes, width: int, in_doubt: bool) -> bool:
    """Return whether tab-separated text uses quotes as ordinary characters, as raw logs do."""
    quoted, bare = (
        Records(Buffer(start), Layout("\t", quotes, width), is_last=False).faults
        for quotes in (True, False)
    )
    if len(bare) < len(quoted) and any(fault[2] == STRAY_QUOTE_PROBLEM for fault in quoted):
        return True
    return in_doubt and len(bare) <= len(quoted) and b'""' not in start  # an escaped quote
