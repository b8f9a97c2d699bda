"""The figures of VW's closing summary, and the metrics that follow it."""

import math
from dataclasses import dataclass
from typing import Any

from vwlite.metrics.figures import Figure, figures
from vwlite.metrics.run_stats import RunStats
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.rules.losses import make_loss


@dataclass(frozen=True)
class Summary:
    examples: int
    passes: int
    weight: float
    label_sum: float
    features: int
    average_loss: float | None
    log_loss: float | None  # under --probabilities
    held_out: bool  # the losses are the best pass's, on the holdout set
    best_constant: float | None
    best_constant_loss: float | None
    queries: int | None
    skipped_lines: int
    metrics: dict[str, Figure]


def summarise(model: Model, stats: RunStats, skipped_lines: int = 0) -> Summary:
    config, state, passes = model.config, stats.tally.state, stats.passes
    totals = state["run"]
    loss, log_loss = average_losses(model, stats)
    constant, constant_loss = _best_constant(config, state)
    return Summary(
        examples=totals["examples"],
        passes=len(passes.losses),
        weight=totals["labelled_weight"] + totals["unlabelled_weight"],
        label_sum=totals["label_sum"],
        features=totals["features"],
        average_loss=loss,
        log_loss=log_loss if config.probabilities else None,
        held_out=config.holds_out,
        best_constant=constant,
        best_constant_loss=constant_loss,
        queries=getattr(model.task, "queries", None),
        skipped_lines=skipped_lines,
        metrics=figures(stats.metrics.counts, config),
    )


def average_losses(model: Model, stats: RunStats) -> tuple[float | None, float | None]:
    """The loss and the log loss: of the best pass's holdout set, or else progressive."""
    state, passes = stats.tally.state, stats.passes
    if not model.config.holds_out:
        loss = _ratio(state["run"]["loss"], state["run"]["labelled_weight"])
        return loss, _ratio(state["log_loss"]["total"], state["log_loss"]["weight"])
    best = passes.best_pass
    return (None, None) if best is None else (passes.losses[best], passes.log_losses[best])


def _ratio(total: float, weight: float) -> float | None:
    return total / weight if weight > 0 else None


def _best_constant(config: Config, state: dict[str, Any]) -> tuple[float | None, float | None]:
    """VW's: from the sum of the labels, which tells all only while there are two of them."""
    weight, label_sum = state["run"]["labelled_weight"], state["run"]["label_sum"]
    low, high = sorted(state["first_labels"])
    name = config.loss_function
    if config.oaa or weight <= 0 or low == high:
        return None, None
    if state["distinct_labels"] > 2:
        return label_sum / weight if name in ("squared", "classic") else None, None
    low_weight = (label_sum - high * weight) / (low - high)
    high_weight = weight - low_weight
    if name in ("squared", "classic"):
        constant = label_sum / weight
    elif name == "hinge":
        constant = 1.0 if high_weight > low_weight else -1.0
    elif name == "quantile":
        constant = high if config.quantile_tau * weight < high_weight else low
    elif name == "logistic":
        low, high = config.logistic_labels
        if min(low_weight, high_weight) <= 0:
            constant = 1.0 if low_weight <= 0 else -1.0
        else:
            constant = math.log(high_weight / low_weight)
    else:
        return None, None
    loss = make_loss(config)
    return constant, (
        low_weight * loss(constant, low) + high_weight * loss(constant, high)
    ) / weight
