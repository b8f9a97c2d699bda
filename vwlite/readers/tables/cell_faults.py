"""Error messages for a cell that contradicts its column."""

import re

from vwlite.options.columns import HEAD_ROLES, LOG_ROLES, Column
from vwlite.readers.settings import ParserSettings
from vwlite.readers.tables.conventions import Conventions
from vwlite.readers.tables.displayed import DecimalMark

LONGEST_QUOTED = 60
_DOTTED = r"\D{0,3}[1-9]\d{0,2}(\.\d{3})+(,\d+)?\D{0,3}"


def describe_cell(
    settings: ParserSettings, column: Column, cell: str, conventions: Conventions
) -> str:
    # repr keeps control bytes in the user's data from reaching a terminal.
    shown = repr(cell if len(cell) <= LONGEST_QUOTED else cell[:LONGEST_QUOTED] + "...")
    if column.role == "label" and (words := settings.known_labels):
        return f"the label {shown} {_unknown_word(settings, cell, words)}"
    if column.role == "weight":
        return f"the importance {shown} in the column {column.name} is not a number of 0 or more"
    place = f"{shown} in the column {column.name}"
    if column.role == "action" and not cell.strip():
        return f"a logged row lacks the action that was taken, in the column {column.name}"
    if column.role == "action":
        return f"{place} {_unknown_action(settings)}"
    if column.role == "propensity":
        return f"{place} is not a probability above 0 and at most 1"
    if column.role in LOG_ROLES and not cell.strip():
        return f"the column {column.name} is empty in a logged row; if nothing came of it, write 0"
    if column.role == "date":
        problem = _date_problem(cell, conventions)
    elif re.fullmatch(r"(?i)[-+]?(inf|infinity|\d+(\.\d*)?e\+?\d+|\d{39,}(\.\d*)?)", cell):
        problem = "is infinite or beyond float32 (3.4e38); rescale it"
    elif conventions.mark == DecimalMark.COMMA and re.fullmatch(r"\D{0,3}[\d,]*\.\d+\D{0,3}", cell):
        problem = "has a point, but the input has decimal commas; write every number alike"
    elif not conventions.mark and re.fullmatch(r"\D{0,3}[1-9]\d{0,2},\d{3}\D{0,3}", cell):
        return (
            f"{place} can be read in two ways; give --thousands_comma if the comma parts "
            "thousands, or give --decimal_comma if it is a decimal mark"
        )
    elif conventions.mark != DecimalMark.COMMA and re.fullmatch(r"\D{0,3}\d*,\d+\D{0,3}", cell):
        problem = (
            "has a comma that parts no thousands; if it is a decimal mark, give --decimal_comma"
        )
    elif conventions.mark != DecimalMark.COMMA and re.fullmatch(_DOTTED, cell):
        problem = "has points between its thousands, so give --decimal_comma"
    else:
        # A shell, too, reads two backslashes as one within double quotes.
        word = '"\\\\N"' if cell == "\\N" else shown
        problem = f"is not a number; if it means that there is none, give --missing {word}"
        if column.role == "label":
            problem += ", and if the labels are words, list them in --label_words"
    other_role = "" if column.role in HEAD_ROLES else f", or train with --categorical {column.name}"
    return f"{place} {problem}{other_role}"


def _date_problem(cell: str, conventions: Conventions) -> str:
    if re.fullmatch(r"\d{5}(\.\d+)?", cell):
        return "looks like a spreadsheet's count of days; save the column formatted as dates"
    if not re.match(r"\d\d?[-/ ]\d\d?[-/ ]\d\d", cell):
        return "is not a date, such as 2024-03-01 10:30; name a word for none with --missing"
    if conventions.order:
        return f"is not a date in the order {conventions.order.name.lower()}; write them all alike"
    return (
        "can be read in two ways; give --date_order dmy if the day is first, "
        "or --date_order mdy if the month is"
    )


def _unknown_action(settings: ParserSettings) -> str:
    problem = f"is not one of the {len(settings.action_words)} actions"
    if settings.task.is_multiline:
        return f"{problem}; --action_table can add it"
    if len(settings.action_words) < settings.classes:
        return f"{problem}; --action_words can list them all"
    return f"{problem}; --{settings.task.class_option} must count them all"


def _unknown_word(settings: ParserSettings, cell: str, words: list[str]) -> str:
    if not settings.label_names:
        return (
            f"is neither {words[0]!r} nor {words[1]!r}; for more classes, train with "
            "--find_classes, and to respell a model's two, give each to --label_words in turn"
        )
    from difflib import get_close_matches  # slow to import

    if close := get_close_matches(cell[:LONGEST_QUOTED], words[:1000], n=1, cutoff=0.85):
        return f"is not one of the {len(words)} classes; did you mean {close[0]!r}?"
    if settings.named_labels:
        return "is not one of --named_labels"
    remedy = "to add it, train on with -i and a larger --oaa"
    if len(words) < settings.classes:
        remedy = "there is room, so to add it, learn from a file that has it"
    return f"is not one of the {len(words)} classes; {remedy}"
