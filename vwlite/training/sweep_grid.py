"""The settings that --sweep and --tune try."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from vwlite.core.errors import UsageError
from vwlite.options.config import LEARNER_FLAGS, OPTIONS, RATES, Config

MAX_CANDIDATES = 1000
Setting = dict[str, Any]

SHAPES_FEATURES = ("bit_precision", "quadratic", "cubic", "interactions", "ngram", "skips")
# Neither the parser nor the meaning of the loss depends on these, so candidates can share one read
# and be ranked together.
SWEEPABLE = (
    *(
        name
        for name, option in OPTIONS.items()
        if option.section == RATES.title and option.learners != ("coord_descent",)
    ),
    "initial_t",
    *SHAPES_FEATURES,
)
LEARNERS = {"default": "gradient"} | {
    name: name for name in LEARNER_FLAGS if name != "coord_descent"
}

# Steps of about threefold, around each learner's default.
TUNING = {
    "gradient": ("learning_rate", (0.05, 0.15, 0.5, 1.5, 5, 15, 50)),
    "ftrl": ("ftrl_alpha", (0.02, 0.05, 0.15, 0.5, 1.5, 5, 15)),
    "coin": ("ftrl_alpha", (0.4, 1.2, 4, 12, 40)),
    "pistol": ("ftrl_beta", (0.15, 0.5, 1.5)),
    "adagrad": ("learning_rate", (0.02, 0.05, 0.15, 0.5, 1.5)),
    "pegasos": ("l2", (1e-5, 1e-4, 1e-3, 1e-2)),
    "decay_sgd": ("learning_rate", (0.003, 0.01, 0.03, 0.1, 0.3)),
}
TUNED_BY_DEFAULT = ("gradient", "ftrl", "coin", "pistol", "adagrad")


def candidates(config: Config, learner_is_chosen: bool) -> list[Setting]:
    """Each as the options to give beside the user's own. None repeats another in effect."""
    axes = dict(map(_axis, config.sweep))
    if len(axes) < len(config.sweep):
        raise UsageError("--sweep names one option twice; list all its values at once")
    for name in axes.keys() & config.given:
        raise UsageError(f"--{name} is both given and swept")
    if "learner" in axes and learner_is_chosen:
        raise UsageError("--sweep learner=... does not work with a learner's flag, or with -i")
    if prod(map(len, axes.values())) > MAX_CANDIDATES:
        raise UsageError(
            f"--sweep makes more than {MAX_CANDIDATES} combinations, which is the limit"
        )
    tuned = TUNED_BY_DEFAULT if config.tune and not learner_is_chosen else [config.learner]
    learners = axes.pop("learner", tuned)
    for name in axes:
        if not any(_applies(name, learner) for learner in learners):
            raise UsageError(f"--sweep {name}=... would change nothing for this learner")
    return [setting for learner in learners for setting in _settings(config, learner, axes)]


def _settings(config: Config, learner: str, swept: dict[str, list[Any]]) -> Iterator[Setting]:
    axes = {name: values for name, values in swept.items() if _applies(name, learner)}
    if config.tune and learner in TUNING:  # any other learner runs as it is
        rate, rates = TUNING[learner]
        if rate not in config.given:
            axes.setdefault(rate, list(rates))
    flag = {} if learner in ("gradient", config.learner) else {learner: True}
    for values in product(*axes.values()):
        yield flag | {name: value for name, value in zip(axes, values, strict=True) if value != ""}


def _applies(name: str, learner: str) -> bool:
    return learner in (OPTIONS[name].learners or (learner,))


def _axis(argument: str) -> tuple[str, list[Any]]:
    name, equals, listed = argument.partition("=")
    name = name.strip("- ")
    name = (
        next((each.name for each in OPTIONS.values() if each.short == name), name) if name else name
    )
    values = list(dict.fromkeys(listed.split(",")))
    if not equals or name not in ("learner", *SWEEPABLE):
        raise UsageError(
            f"--sweep takes NAME=VALUE,VALUE,..., not {argument!r}; "
            f"NAME is learner or one of {', '.join(SWEEPABLE)}"
        )
    if name != "learner":
        return name, values
    if unknown := set(values) - LEARNERS.keys():
        raise UsageError(f"--sweep learner= takes {', '.join(LEARNERS)}, not {min(unknown)!r}")
    return name, [LEARNERS[value] for value in values]
