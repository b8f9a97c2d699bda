"""Whether a column of --with_columns is kept as numbers, truth values or text."""

from vwlite.options.columns import NUMBER_ROLES
from vwlite.options.config import Config
from vwlite.readers.settings import ParserSettings

MOST_DIGITS = 15  # that a double always holds


def type_of_kept(settings: Config | ParserSettings, role: str) -> type:
    """Return float, bool or str. A label's words go as the prediction does, so that the two can be
    compared."""
    if role != "label":
        return float if role in NUMBER_ROLES else str
    words, labels = settings.known_labels, settings.task.labels
    if labels.reader:
        return str
    if {*words} == {"true", "false"} and not labels.has_classes:
        return bool
    return float if all(map(_is_whole, words)) else str


def _is_whole(word: str) -> bool:
    digits = word.removeprefix("-")
    return digits.isdecimal() and len(digits) <= MOST_DIGITS and word == str(int(word))
