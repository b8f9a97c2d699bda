"""The command's messages, with Python's keywords in the place of its flags."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vwlite.core.errors import VwliteError
from vwlite.options.columns import ROLES
from vwlite.options.config import LONG_NAMES, OPTIONS

_FLAG = re.compile(r"(?<![^\s(])(?:--(\w+)|-([a-zA-Z])\b)(?: ([^\s(]*[^\s,;:()]))?")
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_TAKE_COLUMNS = (*ROLES, "cross", "piecewise", "char_ngrams")
_PROSE = (  # which may follow a flag, and is no value
    *("and", "or", "if", "is", "it", "in", "to", "with", "for", "does", "needs", "takes"),
    *("must", "both", "names", "disagrees", "cannot", "has", "lists", "never"),
)

Spell = Callable[[str, str], str]  # takes an option's name, and its value as Python or ""


def _as_keyword(name: str, value: str) -> str:
    return f"{name}={value}" if value else name


def with_keywords(message: str, spell: Spell = _as_keyword) -> str:
    """Rewrite each flag in the message, and any value after it."""

    def rewrite(flag: re.Match[str]) -> str:
        name, word = flag[1] or LONG_NAMES.get(flag[2], ""), flag[3] or ""
        if name.startswith("no_") and name[3:] in OPTIONS:
            return f"{spell(name[3:], 'False')} {word}".strip()
        if name not in OPTIONS:
            return flag[0].removeprefix("--")
        if OPTIONS[name].type is bool:
            return f"{spell(name, 'True')} {word}".strip()
        value = _value_of(name, word) if word else ""
        return spell(name, value) + (f" {word}" if word and not value else "")

    return _FLAG.sub(rewrite, message)


def _value_of(name: str, word: str) -> str:
    """Return the word as Python would write it, or nothing if it is no value of the option."""
    option = OPTIONS[name]
    if word in option.choices or (name in _TAKE_COLUMNS and word not in _PROSE):
        return repr(word)
    is_number = option.type in (int, float) and word[0].isdigit()
    return word if is_number or (word[0] in "'\"" and word[0] == word[-1]) else ""


@contextmanager
def rewording_errors(reword: Callable[[str], str]) -> Iterator[None]:
    try:
        yield
    except VwliteError as error:
        error.args = (reword(str(error)),)
        raise


def warn_the_caller(message: str) -> None:
    """Issue a Python warning at the first line outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(
        (_PACKAGE, contextmanager.__code__.co_filename)
    ):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
