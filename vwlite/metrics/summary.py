"""The figures that close a run: VW's summary, the metrics after it, and --metrics_file."""

import math
from collections.abc import Sequence

from vwlite.core.typing import TYPE_CHECKING, Any, NamedTuple
from vwlite.metrics.diagnostics import diagnostics
from vwlite.metrics.evaluation import ClassFigures, Figure
from vwlite.metrics.run_stats import RunStats
from vwlite.model.model import Model

if TYPE_CHECKING:
    from vwlite.metrics.off_policy import OffPolicy


class Summary(NamedTuple):
    examples: int
    passes: int
    weight: float
    label_sum: float
    features: int
    average_loss: float | None
    held_out: bool  # the losses are the best pass's, on the holdout set
    in_sample: bool  # they are of examples that had been learned already
    loss_lines: list[str]  # those that the kind of prediction adds to the average loss
    queries: int | None
    skipped_lines: int
    input_warnings: Sequence[str]  # that were given after the first pass
    metrics: dict[str, Figure]  # by title
    classes: list[ClassFigures]
    off_policy: "OffPolicy | None"
    has_importances: bool  # in the metrics
    has_class_weights: bool  # among those

    @property
    def class_titles(self) -> tuple[str, ...]:
        size = "weight" if self.has_importances else "examples"
        return "class", "precision", "recall", "F1", size


def summarise(
    model: Model, stats: RunStats, skipped_lines: int = 0, input_warnings: Sequence[str] = ()
) -> Summary:
    state, evaluation = stats.tally.state, stats.metrics.evaluation
    totals, counts = state["run"], evaluation.counts
    is_measured = counts.detailed and counts.sums["examples"]
    has_importances = counts.sums["weight"] != counts.sums["examples"]
    config, passes = evaluation.config, len(stats.passes.losses)
    is_on_training_rows = not (config.holds_out or config.testonly)
    return Summary(
        examples=totals["examples"],
        passes=passes,
        weight=totals["labelled_weight"] + totals["unlabelled_weight"],
        label_sum=totals["label_sum"],
        features=totals["features"],
        average_loss=average_loss(stats),
        held_out=config.holds_out,
        in_sample=is_on_training_rows and (passes > 1 or config.solves_in_rounds),
        loss_lines=list(evaluation.summary_lines(state)),
        queries=getattr(model.task, "queries", None),
        skipped_lines=skipped_lines,
        input_warnings=input_warnings,
        metrics=evaluation.figures() if is_measured else {},
        classes=evaluation.by_class(model) if is_measured else [],
        off_policy=evaluation.off_policy(),
        has_importances=has_importances,
        has_class_weights=has_importances and config.weighs_metrics,
    )


def average_loss(stats: RunStats) -> float | None:
    """Return the best pass's loss on the holdout set, or else the progressive loss."""
    if not stats.metrics.evaluation.config.holds_out:
        return mean_loss(stats.tally.state["run"])
    return None if stats.passes.best_pass is None else stats.passes.losses[stats.passes.best_pass]


def mean_loss(totals: dict[str, float]) -> float | None:
    return totals["loss"] / totals["labelled_weight"] if totals["labelled_weight"] > 0 else None


def metrics_record(model: Model, stats: RunStats, summary: Summary) -> dict[str, Any]:
    counts, best_pass = stats.metrics.counts, stats.passes.best_pass
    loss = stats.metrics.evaluation.average_loss()
    figures = {_json_key(title): figure for title, figure in summary.metrics.items()}
    constants = {"average_loss": loss.constant} if loss else {}
    constants |= {key: figure.constant for key, figure in figures.items()}
    return {
        "examples": summary.examples // max(summary.passes, 1),
        "passes": summary.passes,
        "skipped_lines": summary.skipped_lines,
        "held_out": summary.held_out,
        "best_pass": None if best_pass is None else best_pass + 1,
        "holdout_losses": stats.passes.losses if summary.held_out else [],
        "measured_examples": counts.sums["examples"],
        "measured_weight": counts.sums["weight"],
        "average_loss": summary.average_loss,
        **{key: figure.model for key, figure in figures.items()},
        # A constant's loss can overflow where the model's did not, and JSON has no infinity.
        "best_constant": {key: value for key, value in constants.items() if math.isfinite(value)},
        **({"classes": [each._asdict() for each in summary.classes]} if summary.classes else {}),
        **({"off_policy": summary.off_policy.record()} if summary.off_policy else {}),
        "input_warnings": list(summary.input_warnings),
        "warnings": diagnostics(model, stats),
    }


def _json_key(title: str) -> str:
    return title.lower().replace(" ", "_").replace("^", "")
