"""The metrics of a bandit that learns from a log."""

from collections.abc import Iterator

from vwlite.metrics.decision_counts import LogCounts
from vwlite.metrics.evaluation import Chart, Evaluation
from vwlite.metrics.off_policy import OffPolicy
from vwlite.model.model import Model
from vwlite.options.config import Config


class LogEvaluation(Evaluation):
    """It compares the model with other policies, and not with a constant."""

    counts: LogCounts

    def __init__(self, config: Config) -> None:
        self.config, self.counts = config, LogCounts(config)

    def off_policy(self) -> OffPolicy | None:
        log, is_loaded = self.counts.log, self.config.initial_regressor is not None
        return OffPolicy(log, bool(self.config.reward), is_loaded) if log["weight"] else None

    def charts(self, model: Model) -> Iterator[Chart]:
        from vwlite.metrics import charts  # needs the `report` extra

        if found := self.off_policy():
            yield charts.policy_values(found)
