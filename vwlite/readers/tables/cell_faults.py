"""Error messages for a cell that contradicts its column."""

import re

from vwlite.options.columns import Column
from vwlite.readers.settings import ParserSettings

LONGEST_QUOTED = 60
# A number as it is shown to people: with thousands parted, a currency, a per cent or minus sign.
DISPLAYED_NUMBER = re.compile(
    r"[-+−(]?[$€£¥]?\s?[-−]?(\d{1,3}([,.'’\s]\d{3})+|\d+)([.,]\d+)?\s?[$€£%]?\)?"  # noqa: RUF001
)


def describe_cell(settings: ParserSettings, column: Column, cell: str, decimal_comma: bool) -> str:
    # repr keeps control bytes in the user's data from reaching a terminal.
    shown = repr(cell if len(cell) <= LONGEST_QUOTED else cell[:LONGEST_QUOTED] + "...")
    if column.role == "label" and (words := settings.label_names or list(settings.label_words)):
        return f"the label {shown} {_unknown_word(settings, cell, words)}"
    if column.role == "weight":
        return f"the importance {shown} in the column {column.name} is not a number of 0 or more"
    place = f"{shown} in the column {column.name}"
    if re.fullmatch(r"(?i)[-+]?(inf|infinity|\d+(\.\d*)?e\+?\d+|\d{39,}(\.\d*)?)", cell):
        problem = "is infinite or beyond float32 (3.4e38); rescale it"
    elif decimal_comma and re.fullmatch(r"[-+]?\d*\.\d+", cell):
        problem = "has a point, but this file has decimal commas; write every number alike"
    elif not decimal_comma and re.fullmatch(r"[-+]?\d*,\d+", cell):
        problem = "has a comma; remove it if it parts thousands, or give --decimal_comma"
    elif DISPLAYED_NUMBER.fullmatch(cell):
        problem = "is not a plain number; save it without symbols or thousands separators"
    else:
        problem = "is not a number; leave a missing value empty"
    other_role = "" if column.role == "label" else f", or train with --categorical {column.name}"
    return f"{place} {problem}{other_role}"


def _unknown_word(settings: ParserSettings, cell: str, words: list[str]) -> str:
    if not settings.label_names:
        return f"is neither {words[0]!r} nor {words[1]!r}; for more classes, train with --oaa"
    from difflib import get_close_matches  # slow to import

    if close := get_close_matches(cell[:LONGEST_QUOTED], words[:1000], n=1, cutoff=0.85):
        return f"is not one of the {len(words)} classes; did you mean {close[0]!r}?"
    if settings.named_labels:
        return "is not one of --named_labels"
    return f"is not one of the {len(words)} classes; train with it, under a large enough --oaa"
