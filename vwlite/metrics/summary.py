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
    return Summary(
        examples=totals["examples"],
        passes=len(stats.passes.losses),
        weight=totals["labelled_weight"] + totals["unlabelled_weight"],
        label_sum=totals["label_sum"],
        features=totals["features"],
        average_loss=average_loss(model, stats),
        held_out=model.config.holds_out,
        loss_lines=list(evaluation.summary_lines(state)),
        queries=getattr(model.task, "queries", None),
        skipped_lines=skipped_lines,
        metrics=evaluation.figures() if counts.detailed and counts.sums["examples"] else {},
    )


def average_loss(model: Model, stats: RunStats) -> float | None:
    """Return the best pass's loss on the holdout set, or else the progressive loss."""
    if not model.config.holds_out:
        return mean_loss(stats.tally.state["run"])
    return None if stats.passes.best_pass is None else stats.passes.losses[stats.passes.best_pass]


def mean_loss(totals: dict[str, float]) -> float | None:
    return totals["loss"] / totals["labelled_weight"] if totals["labelled_weight"] > 0 else None
