"""The content of --metrics_file."""

import math
from typing import Any

from vwlite.metrics.diagnostics import diagnostics
from vwlite.metrics.run_stats import RunStats
from vwlite.metrics.summary import Summary
from vwlite.model.model import Model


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
        "warnings": diagnostics(model, stats),
    }


def _json_key(title: str) -> str:
    return title.lower().replace(" ", "_").replace("^", "")
