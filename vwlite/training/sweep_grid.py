"""The settings that --sweep and --tune try."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from vwlite.core.errors import UsageError
from vwlite.options.config import INTERACTIONS, LONG_NAMES, OPTIONS, RATES, Config
from vwlite.registry.rules import DEFAULT_RULE, RULE_FLAGS, RULES, RuleSpec

MAX_CANDIDATES = 1000
Setting = dict[str, Any]

SHAPES_FEATURES = ("bit_precision", *INTERACTIONS, "ngram", "skips")
# Neither the parser nor the meaning of the loss depends on these, so candidates can share one read
# and be ranked together.
_ONLINE_RULES = [rule for rule in RULES.values() if rule.is_online]
SWEEPABLE = (
    *(
        name
        for name, option in OPTIONS.items()
        if option.section == RATES.title and any(rule.takes(name) for rule in _ONLINE_RULES)
    ),
    "initial_t",
    *SHAPES_FEATURES,
    *("cb_type", "clip_p", "epsilon", "first", "lambda", "gamma_scale", "gamma_exponent"),
    *("cb_mellowness", "bag", "cover", "psi"),
)
LEARNERS = {"default" if rule.name == DEFAULT_RULE else rule.name: rule for rule in _ONLINE_RULES}


def candidates(config: Config, learner_is_chosen: bool) -> list[Setting]:
    """Return each distinct candidate's options, which add to the user's own."""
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
    tuned = [rule for rule in _ONLINE_RULES if rule.is_tuned_by_default]
    tuned = [rule for rule in tuned if rule.takes_single_steps or not config.task.is_stepwise]
    rules = axes.pop("learner", tuned if config.tune and not learner_is_chosen else [config.rule])
    for name in axes:
        if not any(rule.takes(name) for rule in rules):
            raise UsageError(f"--sweep {name}=... would change nothing for this learner")
    return [setting for rule in rules for setting in _settings(config, rule, axes)]


def _settings(config: Config, rule: RuleSpec, swept: dict[str, list[Any]]) -> Iterator[Setting]:
    axes = {name: values for name, values in swept.items() if rule.takes(name)}
    if config.tune and rule.tune and rule.tune[0] not in config.given:
        name, rates = rule.tune
        own = [getattr(config, name)] if config.initial_regressor else []  # or all may do worse
        axes.setdefault(name, list(dict.fromkeys([*own, *rates])))
    flag = {rule.name: True} if rule.name in RULE_FLAGS and rule is not config.rule else {}
    for values in product(*axes.values()):
        yield flag | {name: value for name, value in zip(axes, values, strict=True) if value != ""}


def _axis(argument: str) -> tuple[str, list[Any]]:
    name, equals, listed = argument.partition("=")
    name = name.strip("- ")
    name = LONG_NAMES.get(name, name)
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
