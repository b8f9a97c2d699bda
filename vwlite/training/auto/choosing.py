"""The options that are chosen from a sample: some outright, and the rest by a recipe's search."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vwlite.callbacks import Callbacks
from vwlite.features.plan import FeaturePlan
from vwlite.loader.sample import Sample
from vwlite.model.model import with_rule_defaults
from vwlite.options.columns import namespace_seed, schema_of
from vwlite.options.config import Config, Options
from vwlite.options.resolve import resolve_config
from vwlite.registry.rules import GRADIENT_FLAGS, RULE_FLAGS
from vwlite.training.auto.recipe import Choice, Recipe

BITS, MANY_ROWS, MOST_BITS = 22, 1_000_000, 26
UNUSUAL_IMPORTANCE = 10  # a mean so many times above or below 1
WILD_SHARE = 0.01  # of the labels, at either end


def choose(given: Options, sample: Sample, callbacks: Callbacks) -> Choice:
    """Do what the options ask for. They must say already whether the labels are classes."""
    config = resolve_config(given)
    if config.auto:
        given = {**_learner(config, sample), **given}
        config = with_rule_defaults(resolve_config(given))
    if config.standardize_label or (config.auto and _has_quantities(config)):
        given = {**_label_scale(sample, config), **given}
    if not (config.auto or config.piecewise or config.find_crosses):
        return Choice(dict(given))
    choice = Recipe(given, sample, callbacks).follow()
    if config.cross:
        for warning in _warnings_about_crosses(config.cross, resolve_config(choice.options)):
            callbacks.warn(warning)
    return choice


def for_reading(given: Options) -> dict[str, Any]:
    """Return the options to draw the sample with. A curve must tell a missing number from 0."""
    options = dict(given)
    if given.get("auto") or given.get("piecewise"):
        options.setdefault("mark_missing", True)
    return options


def spells_words(config: Config) -> bool:
    """Return whether a table's search tries character n-grams, which are made from names."""
    return config.auto and any(column.role == "text" for column in schema_of(config))


def _has_quantities(config: Config) -> bool:
    return config.loss.takes_any_scale and not (config.binary or config.task.labels.has_classes)


def _label_scale(sample: Sample, config: Config) -> dict[str, float]:
    labels = sample.labels.astype(np.float64)
    if config.loss_function == "quantile":  # which a few wild labels should not sway
        low, high = np.quantile(labels, [WILD_SHARE, 1 - WILD_SHARE])
        labels = np.clip(labels, low, high) if low < high else labels
    mean = 0.0 if config.noconstant else np.average(labels, weights=sample.weights)
    spread = math.sqrt(np.average((labels - mean) ** 2, weights=sample.weights))
    return {"label_mean": float(np.float32(mean)), "label_scale": float(np.float32(spread)) or 1.0}


def _learner(config: Config, sample: Sample) -> dict[str, Any]:
    """Return the settings that take no search."""
    is_told = bool(config.given & {*RULE_FLAGS, *GRADIENT_FLAGS})
    is_told |= "learning_rate" in config.given and "ftrl_alpha" not in config.given
    options: dict[str, Any] = {} if is_told else {"ftrl": True}
    bits = BITS + 2 * (sample.population > MANY_ROWS) + config.output_bits
    options["bit_precision"] = bits = min(bits, max(MOST_BITS, config.output_bits + 16), 32)
    if config.task.labels.has_classes:
        options |= {"loss_function": "logistic"} | ({"sparse_weights": True} if bits > 24 else {})
        is_logistic = "loss_function" not in config.given or config.loss_function == "logistic"
        if is_logistic and not (config.rule.ignores_weights or "link" in config.given):
            options["multinomial"] = True
    elif config.loss.links and not config.binary:
        options["link"] = config.loss.links[0]
    if ("ftrl" in config.given or not is_told) and (beta := _usual_slope(config, sample)) != 1:
        options["ftrl_beta"] = beta
    return options


def _usual_slope(config: Config, sample: Sample) -> float:
    """Return the size of a gradient, to which FTRL's beta is added and should be alike."""
    importance = float(sample.weights.mean(dtype=np.float64))
    is_usual = 1 / UNUSUAL_IMPORTANCE < importance < UNUSUAL_IMPORTANCE
    is_doubled = config.loss.is_squared and not config.task.labels.has_classes
    return (1.0 if is_usual else float(f"{importance:.2g}")) * (2 if is_doubled else 1)


def _warnings_about_crosses(asked: Sequence[str], chosen: Config) -> Iterator[str]:
    """Yield a warning for each cross of a namespace out of which views have taken a number."""
    plan = FeaturePlan(chosen, constant=False)
    if not plan.encoding:
        return
    crossed = {name for cross in chosen.cross for name in plan.crossed_names(cross, chosen)}
    left_out = {
        number.seed: number.source
        for number in plan.encoding.numbers
        if crossed.isdisjoint(namespace.name for _, namespace in number.views)
    }
    for cross in asked:
        names = plan.crossed_names(cross, chosen)
        sources = [
            left_out[seed] for name in names if (seed := namespace_seed(chosen, name)) in left_out
        ]
        if sources and not plan.pattern_crossing(names):
            yield (
                f"a number's curve has a namespace of its own, so --cross {cross} leaves out "
                f"{sources[0]}; name that in a cross of its own, or give -q"
            )
