"""What a job sets up for the options that show features by name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.files import Output
from vwlite.features.plan import FeaturePlan
from vwlite.formats.prediction_lines import line_formatters
from vwlite.inspection.audit import Audit
from vwlite.inspection.feature_stats import FeatureStats
from vwlite.inspection.findings import Findings, TopFeature
from vwlite.inspection.named_weights import NamedWeights
from vwlite.inspection.slot_names import SlotNames
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.options.labels import ClassIndex

if TYPE_CHECKING:
    from vwlite.inspection.row_sample import RowSample

SHOWN_UNASKED = 15  # features and columns, in a report


def rank_features(stats: FeatureStats, model: Model, count: int) -> list[TopFeature]:
    has_classes = model.config.classes > 1  # two label words share one output
    classes = ClassIndex(model.config, model.task.last_class).names if has_classes else []
    unit = model.config.label_scale or 1
    return [
        TopFeature(
            _title(classes, name, position, is_shared), weight * unit, examples, effect * unit
        )
        for name, weight, examples, effect, position, is_shared in stats.strongest(
            model.rule, count
        )
    ]


def _title(classes: Sequence[str], name: bytes, position: int, is_shared: bool) -> str:
    notes = [f"class {classes[position]}"] if classes else []
    if is_shared:
        notes.append("shared slot")
    return name.decode(errors="backslashreplace") + (f" ({', '.join(notes)})" if notes else "")


class Inspection:
    """Watches rows with names, for the options that show them and for the report.

    Any model of a sweep may win, so this watches once for each distinct way of making features.
    """

    def __init__(self, config: Config, models: Sequence[Model], callbacks: Callbacks) -> None:
        """Show what `config` asks for. The models' own settings say how features are made."""
        self._config, self._callbacks = config, callbacks
        self._stats: dict[str, FeatureStats] = {}
        self._names: dict[str, SlotNames] = {}
        self._weights: dict[str, NamedWeights] = {}
        for model in models:
            own, plan = _with_names(model), _plan_without_constant(model)
            if config.top_features:
                self._stats[plan] = FeatureStats(own, model.rule.table if own.testonly else None)
            if config.invert_hash is not None:
                self._names[plan] = SlotNames(own)
            if config.weights_table is not None:
                self._weights[plan] = NamedWeights(own)
        self._watchers: list[FeatureStats | SlotNames] = [
            *self._stats.values(),
            *self._names.values(),
            *self._weights.values(),
        ]
        self._sample = None
        if config.top_columns or config.report is not None:
            from vwlite.inspection.row_sample import RowSample  # it brings numpy

            self._sample = RowSample(config.random_seed)
        self.counts_rows = bool(self._watchers or config.top_columns)
        self._rows = 0
        self._actions = None
        if config.task.is_multiline:
            from vwlite.model.actions import actions_of  # most runs need not import it

            self._actions = actions_of(_with_names(models[0]), models[0].expander.plan)

    def add(self, batch: Batch, start: int, stop: int) -> None:
        """Watch some rows or, if they are events, their actions."""
        if self._sample:
            self._sample.add(batch, start, stop)
        if self._actions is None:
            self._add(batch, start, stop)
        elif self._watchers:
            for rows in self._actions.rows_of(batch, start, stop):
                self._add(rows, 0, len(rows))

    def _add(self, batch: Batch, start: int, stop: int) -> None:
        self._rows += stop - start
        for watcher in self._watchers:
            watcher.add(batch, start, stop)

    def findings(self, model: Model) -> Findings:
        """Return what was asked for, about the model that the run keeps."""
        config, plan = self._config, _plan_without_constant(model)
        found = Findings(names=self._names.get(plan), weights=self._weights.get(plan))
        if config.top_features:
            stats = self._stats[plan]
            found = found._replace(top_features=rank_features(stats, model, config.top_features))
            if not stats.is_exact:
                self._callbacks.notice(
                    "--top_features forgot rare features to save memory; counts may be low"
                )
        if self._sample:
            found = self._from_sample(self._sample, model, found)
        lists = {"top_features": found.top_features, "top_columns": found.top_columns}
        for name, listed in (lists | {"weights_table": self._rows}).items():
            if config.is_set(name) and not listed:
                varying = " that varies from row to row" * (name == "top_columns")
                self._callbacks.warn(
                    f"--{name} has nothing to list: names and counts come from the input, "
                    f"and no feature in it{varying} has a weight"
                )
        return found

    def _from_sample(self, rows: "RowSample", model: Model, found: Findings) -> Findings:
        from vwlite.inspection.columns import effects_of, rank_columns  # they bring numpy

        config, fixed, sample = self._config, model.fixed(), None
        if self._actions is None:
            batches = [(sample := rows.sample(model)).batch]
        else:
            batches = rows.events(model, self._actions)
        ranked = rank_columns(fixed, batches)
        shown = ranked[: config.top_columns or SHOWN_UNASKED]
        found = found._replace(top_columns=shown, sampled_rows=sum(map(len, batches)))
        if config.report is None:
            return found
        if not config.top_features:
            stats = FeatureStats(_with_names(model))
            for batch in batches:
                stats.add(batch, 0, len(batch))
            found = found._replace(top_features=rank_features(stats, model, SHOWN_UNASKED))
        if sample is None or config.task.scores_costs:  # it has no mean prediction to draw
            return found
        return found._replace(effects=list(effects_of(fixed, sample, ranked)))


def _with_names(model: Model) -> Config:
    return model.config.replace(top_features=1)


def _plan_without_constant(model: Model) -> str:
    return FeaturePlan(model.config, constant=False).identity


def start_audit(model: Model) -> Audit | None:
    config = model.config
    if not config.audit:
        return None
    echoes = reversed(line_formatters(config, follow_audit=True).values())  # VW writes -r first
    return Audit(config, model.task, Output("stdout"), list(echoes))
