"""The sums of the workers' reports, as if one trainer had seen every example."""

from vwlite.callbacks import ProgressRow
from vwlite.cluster.tasks import Report
from vwlite.metrics.run_stats import Metrics
from vwlite.metrics.summary import mean_loss
from vwlite.metrics.tally import progress_step
from vwlite.training.trainer import Trainer

MAX_CURVE_BINS = 400


class ClusterTotals:
    def __init__(self, trainer: Trainer) -> None:
        self._trainer, self._stats = trainer, trainer.stats
        self._no_metrics = Metrics(trainer.config).state
        self._by_addition, self._step = progress_step(trainer.config.progress)
        self._next_row = self._step if self._by_addition else 1
        self._at_last_row = trainer.stats.tally.state["run"]
        self._earlier_bins = 0  # of the learning curve, in the rounds before this one

    def add(self, report: Report) -> None:
        """Add a report's totals, except for its held-out rows."""
        self._stats.tally.merge(report.tally)
        metrics = {"curve": self._curve_bins(report.metrics["curve"])}
        if not self._trainer.passes_done:
            metrics["order"] = report.metrics["order"]
        if not self._trainer.config.holds_out:
            metrics["running"] = report.metrics["running"]
        self._stats.metrics.merge(self._no_metrics | metrics)
        if report.last_row:
            self._show_progress(report.last_row, self._stats.tally.state["run"])

    def add_held_out(self, report: Report) -> None:
        """Add the merged model's scores on held-out rows."""
        self._stats.metrics.merge(self._no_metrics | {"running": report.metrics["running"]})

    def finish_round(self) -> None:
        self._earlier_bins = len(self._stats.metrics.curve.state)

    def _curve_bins(self, curve: list[dict[str, float]]) -> list[dict[str, float]]:
        """Return the first round's bins as they are, and a later round's summed into one."""
        if not (self._earlier_bins and curve):
            return curve
        whole = {name: sum(each[name] for each in curve) for name in curve[0]}
        nothing: dict[str, float] = dict.fromkeys(whole, 0)
        return [nothing] * min(self._earlier_bins, MAX_CURVE_BINS - 1) + [whole]

    def _show_progress(self, row: ProgressRow, totals: dict[str, float]) -> None:
        """Report the job's totals, with an example from the latest shard."""
        weight = totals["labelled_weight"] + totals["unlabelled_weight"]
        if weight < self._next_row:
            return
        self._next_row = weight + self._step if self._by_addition else weight * self._step
        recent = {name: total - self._at_last_row[name] for name, total in totals.items()}
        self._at_last_row = totals
        row = row._replace(average_loss=mean_loss(totals), recent_loss=mean_loss(recent))
        row = row._replace(examples=int(totals["examples"]), weight=weight)
        self._trainer.callbacks.on_progress(row)
