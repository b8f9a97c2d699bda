"""The command's errors and warnings, in the words of the scikit-learn estimators."""

from contextlib import AbstractContextManager

from vwlite.callbacks import Callbacks
from vwlite.options.keywords import rewording_errors, warn_the_caller, with_keywords
from vwlite.registry.rules import RULE_FLAGS

PARAMETERS = (  # the options that have one of their own; any other goes into `options`
    *("loss_function", "learning_rate", "l1", "l2", "ftrl_alpha", "ftrl_beta", "passes"),
    *("bit_precision", "cross", "ngram", "numeric", "categorical", "text", "bucket", "drop"),
    *("threads", "shuffle"),
)
RENAMED = {"random_seed": "random_state", "early_terminate": "n_iter_no_change"}
_PHRASES = {  # for what has no parameter
    "--tune": "compare each learner= with GridSearchCV",
    ", or go on with -i": "",
    ", or judge a forecast by --holdout_after": "",
    "; to predict without it, use -t": "",
    "give --decimal_comma": "convert the column to numbers",
    "give each its role": "call fit again, and give each its role",
    "use --classweight": "use class_weight",
    "--holdout_period": "validation_fraction",
    "--oaa": "more than two classes",
}


def warn_with_parameters(message: str) -> None:
    warn_the_caller(with_parameters(message))


def errors_with_parameters() -> AbstractContextManager[None]:
    return rewording_errors(with_parameters)


class ParameterCallbacks(Callbacks):
    warn = staticmethod(warn_with_parameters)


def with_parameters(message: str) -> str:
    for phrase, replacement in _PHRASES.items():
        message = message.replace(phrase, replacement)
    return with_keywords(message, _as_parameter)


def _as_parameter(name: str, value: str) -> str:
    if name in (*RULE_FLAGS, "auto"):
        return f"learner={name!r}"
    if name in PARAMETERS or name in RENAMED:
        return f"{RENAMED.get(name, name)}={value}"
    return f"options={{{name!r}: {value}}}" if value else f"options[{name!r}]"
