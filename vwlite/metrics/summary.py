"""The figures of VW's closing summary, and the metrics that follow it."""

from typing import NamedTuple

from vwlite.metrics.evaluation import Figure
from vwlite.metrics.run_stats import RunStats
from vwlite.model.model import Model


class Summary(NamedTuple):
    examples: int
    passes: int
    weight: float
    label_sum: float
    features: int
    average_loss: float | None
    held_out: bool  # the losses are the best pass's, on the holdout set
    loss_lines: list[str]  # those that the kind of prediction adds to the average loss
    queries: int | None
    skipped_lines: int
    metrics: dict[str, Figure]  # by title


def summarise(model: Model, stats: RunStats, skipped_lines: int = 0) -> Summary:
    state, evaluation = stats.tally.state, stats.metrics.evaluation
    totals, counts = state["run"], evaluation.counts
    loss, log_loss = average_losses(model, stats)
    return Summary(
        examples=totals["examples"],
        passes=len(stats.passes.losses),
        weight=totals["labelled_weight"] + totals["unlabelled_weight"],
        label_sum=totals["label_sum"],
        features=totals["features"],
        average_loss=loss,
        held_out=model.config.holds_out,
        loss_lines=list(evaluation.summary_lines(state, log_loss)),
        queries=getattr(model.task, "queries", None),
        skipped_lines=skipped_lines,
        metrics=evaluation.figures() if counts.detailed and counts.sums["examples"] else {},
    )


def average_losses(model: Model, stats: RunStats) -> tuple[float | None, float | None]:
    """Return the loss and log loss of the best pass's holdout set, or else progressive ones."""
    state, passes = stats.tally.state, stats.passes
    if not model.config.holds_out:
        log = state["log_loss"]
        return mean_loss(state["run"]), log["total"] / log["weight"] if log["weight"] > 0 else None
    best = passes.best_pass
    return (None, None) if best is None else (passes.losses[best], passes.log_losses[best])


def mean_loss(totals: dict[str, float]) -> float | None:
    return totals["loss"] / totals["labelled_weight"] if totals["labelled_weight"] > 0 else None
