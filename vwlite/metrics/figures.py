"""From sums to metrics, each beside what the best constant prediction would have scored."""

import math
from typing import NamedTuple

from vwlite.metrics.counts import ClassCounts, ScalarCounts
from vwlite.metrics.histogram import chance_above
from vwlite.model.model import WIDE_RANGE
from vwlite.options.config import Config
from vwlite.rules.losses import make_loss

SQUARED_LOSSES = ("squared", "classic")
TITLES = {
    "log_loss": "log loss",
    "auc": "AUC",
    "accuracy": "accuracy",
    "calibration": "calibration",
    "calibration_error": "calibration error",
    "macro_f1": "macro F1",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R^2",
}


class Figure(NamedTuple):
    model: float
    constant: float


class Tenth(NamedTuple):
    """The examples whose predicted probability lies in one tenth of its range."""

    weight: float
    predicted: float  # the weight expected to be positive
    observed: float


def figures(counts: ScalarCounts | ClassCounts, config: Config) -> dict[str, Figure]:
    """Those that are defined for these examples, by their keys in TITLES."""
    if not counts.detailed or not counts.sums["examples"]:
        return {}
    if isinstance(counts, ClassCounts):
        return _class_figures(counts)
    found = _binary_figures(counts, config) if is_binary(counts, config) else {}
    return found if counts.classifies else found | _regression_figures(counts)


def average_loss(counts: ScalarCounts | ClassCounts, config: Config) -> Figure | None:
    """In the run's own loss, which under --binary and --oaa is the error rate."""
    weight = counts.sums["weight"]
    if not weight:
        return None
    if isinstance(counts, ClassCounts):
        least = weight - max(counts.table()[0])
    elif config.binary:
        positive = counts.labels.weight_above(sum(config.logistic_labels) / 2)
        least = min(positive, weight - positive)
    elif config.loss_function in SQUARED_LOSSES:
        least = _label_variance(counts) * weight
    else:
        margin = WIDE_RANGE if config.loss.links else 0
        least = counts.labels.least_loss(make_loss(config), margin)
    return Figure(counts.sums["loss"] / weight, max(least, 0) / weight)


def is_binary(counts: ScalarCounts, config: Config) -> bool:
    if counts.classifies:
        return True
    if config.loss_function == "poisson" or len(counts.labels) != 2:
        return False
    return [label for label, _ in counts.labels.points()] in ([-1, 1], [0, 1])


def tenths(counts: ScalarCounts, config: Config) -> list[Tenth]:
    """Return the bands of the probabilities that -p stands for, or none if it stands for none."""
    link = "identity" if config.binary else config.link
    if config.loss_function not in ("logistic", *SQUARED_LOSSES) or link == "poisson":
        return []
    are_log_odds = config.loss_function == "logistic" or link != "identity"
    low = None if are_log_odds else _negative_label(counts)
    sides = zip(
        counts.negatives.by_probability(low), counts.positives.by_probability(low), strict=True
    )
    return [Tenth(no[0] + yes[0], no[1] + yes[1], yes[0]) for no, yes in sides if no[0] + yes[0]]


def _negative_label(counts: ScalarCounts) -> float:
    return -1 if counts.classifies else counts.labels.points()[0][0]


def _binary_figures(counts: ScalarCounts, config: Config) -> dict[str, Figure]:
    negatives, positives = counts.negatives, counts.positives
    negative, positive = negatives.weight_above(-math.inf), positives.weight_above(-math.inf)
    if not (weight := negative + positive):
        return {}
    found = {}
    if config.loss_function == "logistic":
        total = negatives.total_log_loss(-1) + positives.total_log_loss(1)
        found["log_loss"] = Figure(total / weight, _entropy([negative, positive]))
    if negative and positive:
        found["auc"] = Figure(chance_above(positives, negatives), 0.5)
    threshold = (_negative_label(counts) + 1) / 2
    right = positives.weight_above(threshold) + negative - negatives.weight_above(threshold)
    found["accuracy"] = Figure(right / weight, max(negative, positive) / weight)
    if parts := tenths(counts, config):
        if positive:
            found["calibration"] = Figure(sum(part.predicted for part in parts) / positive, 1.0)
        gap = sum(abs(part.predicted - part.observed) for part in parts)
        found["calibration_error"] = Figure(gap / weight, 0.0)
    return found


def _regression_figures(counts: ScalarCounts) -> dict[str, Figure]:
    sums, variance = counts.sums, _label_variance(counts)
    squared_error = sums["squared_error"] / sums["weight"]
    half_distance = make_loss(Config(loss_function="quantile"))  # least at the median
    spread = 2 * counts.labels.least_loss(half_distance, 0)
    found = {
        "rmse": Figure(math.sqrt(squared_error), math.sqrt(variance)),
        "mae": Figure(sums["absolute_error"] / sums["weight"], spread / sums["weight"]),
    }
    if variance:
        found["r2"] = Figure(1 - squared_error / variance, 0.0)
    return found


def _label_variance(counts: ScalarCounts) -> float:
    sums = counts.sums
    return max(sums["squared_offset"] / sums["weight"] - (sums["offset"] / sums["weight"]) ** 2, 0)


def _class_figures(counts: ClassCounts) -> dict[str, Figure]:
    true, predicted, hits = counts.table()[:3]
    weight, commonest = counts.sums["weight"], max(true)
    found = {"accuracy": Figure(sum(hits) / weight, commonest / weight)}
    if counts.has_log_loss:
        found["log_loss"] = Figure(counts.sums["log_loss"] / weight, _entropy(true))
    f1 = [2 * hit / (t + p) for t, p, hit in zip(true, predicted, hits, strict=True) if t + p]
    constant_f1 = 2 * commonest / (commonest + weight) / sum(map(bool, true))
    found["macro_f1"] = Figure(sum(f1) / len(f1), constant_f1)
    return found


def _entropy(weights: list[float]) -> float:
    total = sum(weights)
    return sum(weight * math.log(total / weight) for weight in weights if weight) / total
