"""The command's warnings, in the words of the scikit-learn estimators."""

import os
import re
import sys
import warnings

from vwlite.callbacks import Callbacks
from vwlite.options.columns import ROLES
from vwlite.options.config import LONG_NAMES, OPTIONS
from vwlite.registry.rules import RULE_FLAGS

PARAMETERS = (  # the options that have one of their own; any other goes into `options`
    *("loss_function", "learning_rate", "l1", "l2", "ftrl_alpha", "ftrl_beta", "passes"),
    *("bit_precision", "cross", "ngram", "numeric", "categorical", "text", "bucket", "drop"),
    "threads",
)
_PHRASES = {  # for what has no parameter
    "use --shuffle, or --auto": "shuffle the rows first, or use learner='auto'",
    "--auto": "learner='auto'",
    " (--standardize_label)": "",
    "use --shuffle": "shuffle the rows first, as sklearn.utils.shuffle does",
    "--tune": "compare each learner= with GridSearchCV",
    ", or go on with -i": "",
    "--oaa": "more than two classes",
}
_FLAG = re.compile(r"(?<!\S)(?:--(\w+)|-([a-zA-Z])\b)(?: (\S*[^\s,;]))?")
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def warn_with_parameters(message: str) -> None:
    """Issue a Python warning that names parameters, at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    warnings.warn(with_parameters(message), stacklevel=level)


class ParameterCallbacks(Callbacks):
    warn = staticmethod(warn_with_parameters)


def with_parameters(message: str) -> str:
    """Rewrite each flag in the message, and any value after it, as a parameter."""
    for phrase, replacement in _PHRASES.items():
        message = message.replace(phrase, replacement)
    return _FLAG.sub(_as_parameter, message)


def _as_parameter(flag: re.Match[str]) -> str:
    name, word = flag[1] or LONG_NAMES.get(flag[2], ""), flag[3]
    if name not in OPTIONS:
        return flag[0]
    value = _value_of(name, word) if word else ""
    rest = f" {word}" if word and not value else ""
    if name in RULE_FLAGS:
        return f"learner={name!r}{rest}"
    if name in PARAMETERS:
        return f"{name}={value}{rest}"
    return f"options={{{name!r}: {value}}}" if value else f"options[{name!r}]{rest}"


def _value_of(name: str, word: str) -> str:
    """Return the word as Python would write it, or nothing if it is no value of the option."""
    option = OPTIONS[name]
    if name in ROLES or word in option.choices:
        return repr(word)
    return word if option.type in (int, float) and word[0].isdigit() else ""
