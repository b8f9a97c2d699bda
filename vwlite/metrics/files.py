"""Writing --metrics_file and --report."""

import json
import math
from collections.abc import Sequence
from typing import Any

from vwlite.core.files import AtomicOutput
from vwlite.metrics.diagnostics import diagnostics
from vwlite.metrics.run_stats import RunStats
from vwlite.metrics.summary import Summary
from vwlite.model.model import Model

Ranking = tuple[list[str], list[list[str]]]  # of a sweep: column titles, and rows


def write_metrics(
    model: Model,
    stats: RunStats,
    summary: Summary,
    ranking: Ranking | None,
    features: Sequence[tuple[str, float, float]],
) -> None:
    """Write both files. The report lists `features`, each as (name, weight, count)."""
    config = model.config
    if config.metrics_file is not None:
        record = metrics_record(model, stats, summary)
        _write(config.metrics_file, json.dumps(record, indent=2) + "\n")
    if config.report is not None:
        from vwlite.metrics.page import report_page  # needs the `report` extra

        _write(config.report, report_page(model, stats, summary, ranking, features))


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


def _write(path: str, text: str) -> None:
    with AtomicOutput(path) as output:
        output.write(text.encode())
