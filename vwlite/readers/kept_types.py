"""Whether a column of --with_columns is kept as numbers, truth values or text."""

from vwlite.options.columns import NUMBER_ROLES
from vwlite.options.config import Config
from vwlite.options.labels import MOST_DIGITS, type_of_words
from vwlite.readers.settings import ParserSettings

PREDICTED_ROLES = ("label", "action")


def type_of_kept(settings: Config | ParserSettings, role: str) -> type:
    """Return float, bool or str. The words of a label or an action go as the prediction does, so
    that the two can be compared."""
    if role not in PREDICTED_ROLES:
        return float if role in NUMBER_ROLES else str
    if role == "label" and settings.task.labels.reader:
        return str
    words = settings.known_labels if role == "label" else settings.action_words
    kind = type_of_words(words)
    if kind is bool and settings.classes <= len(words):  # or the spare classes go by number
        return bool
    are_exact = all(len(word) <= MOST_DIGITS for word in words)
    return float if kind in (int, float) and are_exact else str
