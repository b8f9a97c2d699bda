"""The driver's totals: the workers' reports, added up as if one trainee had met every example."""

from collections.abc import Iterable
from typing import Any

from vwlite.callbacks import Listener
from vwlite.cluster.tasks import Report
from vwlite.metrics.observer import Metrics
from vwlite.metrics.tally import ProgressRow, progress_step
from vwlite.training.trainer import Trainee

LEARNED = ("run", "lifetime", "log_loss")  # the tally's groups of sums
HELD_OUT = ("holdout", "pass_holdout", "pass_holdout_log_loss")
MOST_STRETCHES = 400  # of a learning curve


class Ledger:
    def __init__(self, trainee: Trainee, listener: Listener) -> None:
        self._trainee = trainee
        self._listener = listener
        self._no_metrics = Metrics(trainee.config).state
        self._by_addition, self._step = progress_step(trainee.config.progress)
        self._next_row = self._step if self._by_addition else 1
        self._at_last_row = trainee.tally.state["run"]
        self._stretches_before = 0  # of the learning curve, in the rounds before this one

    def add(self, report: Report) -> None:
        """What the shard's own model made of held-out rows is left out: see `add_held_out`."""
        state = self._tally_with(report, LEARNED)
        for name in ("labelled", "with_features"):
            state[name] += report.tally[name]
        self._trainee.tally.state = state | _distinct_labels(state, report.tally)
        metrics = {"curve": self._stretches(report.metrics["curve"])}
        if not self._trainee.passes_done:
            metrics["order"] = report.metrics["order"]
        if not self._trainee.config.holds_out:
            metrics["running"] = report.metrics["running"]
        self._trainee.metrics.absorb(self._no_metrics | metrics)
        if report.last_row:
            self._show_progress(report.last_row, state["run"])

    def add_held_out(self, report: Report) -> None:
        """Of the merged model."""
        self._trainee.tally.state = self._tally_with(report, HELD_OUT)
        self._trainee.metrics.absorb(self._no_metrics | {"running": report.metrics["running"]})

    def finish_round(self) -> None:
        self._stretches_before = len(self._trainee.metrics.curve.state)

    def _tally_with(self, report: Report, groups: Iterable[str]) -> dict[str, Any]:
        state = self._trainee.tally.state
        for group in groups:
            for name, amount in report.tally[group].items():
                state[group][name] += amount
        return state

    def _stretches(self, curve: list[dict[str, float]]) -> list[dict[str, float]]:
        """In the first round the shards' curves lie side by side. A later one is one stretch."""
        if not (self._stretches_before and curve):
            return curve
        whole = {name: sum(stretch[name] for stretch in curve) for name in curve[0]}
        nothing: dict[str, float] = dict.fromkeys(whole, 0)
        return [nothing] * min(self._stretches_before, MOST_STRETCHES - 1) + [whole]

    def _show_progress(self, row: ProgressRow, totals: dict[str, Any]) -> None:
        """The job's totals, beside an example from the latest shard."""
        weight = totals["labelled_weight"] + totals["unlabelled_weight"]
        if weight < self._next_row:
            return
        self._next_row = weight + self._step if self._by_addition else weight * self._step
        recent = {name: total - self._at_last_row[name] for name, total in totals.items()}
        self._at_last_row = totals
        row = row._replace(average_loss=_mean_loss(totals), recent_loss=_mean_loss(recent))
        self._listener.progressed(row._replace(examples=totals["examples"], weight=weight))


def _mean_loss(totals: dict[str, float]) -> float | None:
    return totals["loss"] / totals["labelled_weight"] if totals["labelled_weight"] > 0 else None


def _distinct_labels(*states: dict[str, Any]) -> dict[str, Any]:
    """A tally keeps the first two, and counts up to three."""
    kept = (label for each in states for label in each["first_labels"][: each["distinct_labels"]])
    labels = list(dict.fromkeys(kept))
    count = max(len(labels), *(each["distinct_labels"] for each in states))
    return {"first_labels": [*labels, 0, 0][:2], "distinct_labels": min(count, 3)}
