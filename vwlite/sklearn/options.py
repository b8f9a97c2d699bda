"""From an estimator's parameters to the command's options, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vwlite.core.errors import DataError, UsageError
from vwlite.core.python_lists import each_use, is_list
from vwlite.options.columns import schema_of
from vwlite.options.config import OPTIONS, SAMPLE_CHOICES, Config
from vwlite.options.option import Kind
from vwlite.registry.rules import DEFAULT_RULE, RULE_FLAGS, RULES
from vwlite.registry.tasks import TASKS
from vwlite.sklearn.messages import PARAMETERS
from vwlite.sklearn.session import QUIET

AUTO = "auto"
LEARNERS = (AUTO, *RULES)
MOST_PASSES = 100  # under early stopping, if `passes` is left at 1
# These are the parameters that only a new model reads.
READ_ONCE = (
    "learner",
    "options",
    *(name for name in PARAMETERS if name not in ("passes", "shuffle")),
)

# These options are set by `X`, `y`, `sample_weight`, `learner` or a method.
_NOT_FOR_OPTIONS = (
    *(*RULE_FLAGS, AUTO, "label", "weight", "tag", "positive", "columns", "label_words", "header"),
    *("oaa", "named_labels", "indexing", "binary", "class_values", "categories_by_value"),
    *("value_columns", "bare_quotes", "matrix_width"),
    *(name for name, task in TASKS.items() if task.decides),
)


def options_of(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that both `fit` and `partial_fit` take."""
    given = {name: parameters[name] for name in PARAMETERS if name != "shuffle"}
    given = {name: value for name, value in given.items() if value is not None}
    learner, others = parameters["learner"] or DEFAULT_RULE, _others(parameters)
    if isinstance(seed := parameters["random_state"], np.random.RandomState):
        seed = seed.randint(2**31 - 1)
    given |= {} if seed is None else {"random_seed": seed}
    if learner not in LEARNERS:
        raise UsageError(f"learner must be one of {', '.join(LEARNERS)}, not {learner!r}")
    for name in others.keys() & OPTIONS.keys():
        shapes_model = OPTIONS[name].kind != Kind.PER_RUN or name in SAMPLE_CHOICES
        if name in (*PARAMETERS, *_NOT_FOR_OPTIONS) or not shapes_model:
            raise UsageError(f"{name} does not work among an estimator's options")
    flag = {} if learner == DEFAULT_RULE else {learner: True}
    given |= others
    lists = {name: each_use(value) for name, value in given.items() if is_list(value)}
    return {**given, **lists, **flag, **QUIET, "holdout_off": True}


def _others(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Return the parameter `options`. An option that is None is not given, as in a Workspace."""
    others = parameters["options"] or {}
    return {name: each for name, each in others.items() if each is not None or name not in OPTIONS}


def pass_options(parameters: Mapping[str, Any], rows: int) -> dict[str, Any]:
    """Return the options that only `fit` takes, for so many rows."""
    options: dict[str, Any] = {"shuffle": parameters["shuffle"]} if parameters["shuffle"] else {}
    if not parameters["early_stopping"]:
        return options
    if not 0 < parameters["validation_fraction"] <= 0.5:
        raise UsageError("validation_fraction must be above 0, and at most 0.5")
    if rows < (period := round(1 / parameters["validation_fraction"])):
        raise DataError(f"validation_fraction holds out none of n_samples={rows} rows")
    options |= {"holdout_off": False, "holdout_period": period}
    options |= {"early_terminate": parameters["n_iter_no_change"]}
    options |= {"weigh_holdout": True} if "classweight" in _others(parameters) else {}
    has_passes = RULES.get(parameters["learner"], RULES[DEFAULT_RULE]).is_online  # or else rounds
    return options | ({"passes": MOST_PASSES} if has_passes and parameters["passes"] == 1 else {})


def parameters_of(config: Config) -> dict[str, Any]:
    """Return the parameters of an estimator that would learn as a stored model does."""
    settings = {
        name: value
        for name, value in config.stored().items()
        if name not in _NOT_FOR_OPTIONS
        and value != OPTIONS[name].default
        and config.rule.takes(name)
    }
    for role in ("text", "date"):  # which --auto may have found, and no other learner would
        if names := [column.name for column in schema_of(config) if column.role == role]:
            settings[role] = tuple(names)
    named = {name: settings.pop(name) for name in PARAMETERS if name in settings}
    named |= {"learner": config.rule.name, "loss_function": config.loss_function}
    return named | {"options": settings or None}
