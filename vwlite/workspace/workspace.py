"""A model to call from Python, with a row or many rows at a time."""

from bisect import bisect
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from vwlite.core.errors import DataError, UsageError
from vwlite.core.hashing import full_hash
from vwlite.core.limits import require_memory
from vwlite.formats.decisions.values import action_values
from vwlite.inspection.findings import Findings
from vwlite.inspection.inspection import Inspection
from vwlite.metrics.summary import mean_loss, metrics_record, summarise
from vwlite.model.weights import feature_weights, slot_weights
from vwlite.options.config import OPTIONS, WITHOUT_NAMES
from vwlite.options.conflicts import check_conflicts
from vwlite.options.keywords import rewording_errors
from vwlite.options.labels import ClassIndex, action_names
from vwlite.readers.formats import paths_of
from vwlite.readers.streams import can_read_again
from vwlite.readers.tables.binding import kept_positions
from vwlite.training.explaining import inspect_files
from vwlite.workspace import inputs
from vwlite.workspace.answers import TableAnswers
from vwlite.workspace.base import BaseWorkspace
from vwlite.workspace.vw_types import Example, LabelType, PredictionType

Row = str | bytes | Mapping[str, Any]
TOP_COUNT = 20
_SLOTS_AT_A_TIME = 1 << 20


class Workspace(BaseWorkspace):
    """A Workspace learns and predicts lines or events of VW text, or a table's rows.

    It takes the command's options as text, as a list or as keywords: `Workspace("--ftrl -b 22",
    loss_function="logistic", q=["ab", "cd"])`. Threads may share one.
    """

    def learn(self, rows: Any, /) -> Any:
        """Learn from a line, a dict or an event. Or, unless the model takes events, learn from a
        list or a data frame, and return the prediction made for each row before it was learned."""
        if (one := self._inputs.one(rows)) is None:
            return self.learn_many(rows)
        values = self._process([one], self._learn)
        if example := _first_example(rows):
            example.prediction = self._answers.one(values)
        return None

    def predict(self, rows: Any, /, prediction_type: object = None) -> Any:
        """Return the prediction for a line, a dict or an event, or an array for a list or a frame.

        It is a float, a class, or a list with a number for each class or action.
        """
        if (one := self._inputs.one(rows)) is None:
            return self.predict_many(rows)
        values = self._process([one], self._run)  # first, as the classes may get new words
        prediction = self._answers.one(values)
        if example := _first_example(rows):
            example.prediction = prediction
        return prediction

    def learn_many(self, rows: Iterable[Any] | IO[Any], /) -> Any:
        """Learn from examples of any kind, or from an open file of them. Return the predictions
        made before learning, as an array or, for events, a list of arrays."""
        values = self._process(rows if inputs.is_file(rows) else inputs.listed(rows), self._learn)
        return self._answers.many(values)

    def predict_many(self, rows: Iterable[Any] | IO[Any], /) -> Any:
        """Do as `learn_many` does, but learn nothing."""
        values = self._process(rows if inputs.is_file(rows) else inputs.listed(rows), self._run)
        return self._answers.many(values)

    def predict_table(self, rows: Any, /) -> Any:
        """Return the columns of --predictions_table: a dict for one example, a list of them for a
        list, and a data frame for a data frame."""
        one = self._inputs.one(rows)
        listed = inputs.listed(rows) if one is None else [one]
        if isinstance(listed, list):
            records = self._observe(listed, self._table_answers).records()
            return records if one is None else next(iter(records), None)
        with self._lock:  # a child that was forked during an import would wait for it for ever
            table: Any = inputs.table_of(listed, self._config)  # here, to convert it only once
            answers = self._observe(table, self._table_answers)
            kept = {at: table.arrow_column(at) for at in kept_positions(self._config, table)}
            return answers.like(listed, kept)

    def _table_answers(self) -> TableAnswers:
        return TableAnswers(self._table_columns())

    def scores(self, event: Any, /) -> list[float]:
        """Return a bandit's score for each action of one example. The least is the best."""
        return self._action_values(event, are_scores=True)

    def choose(self, event: Any, /, rng: np.random.Generator | None = None) -> tuple[int, float]:
        """Draw an action. Return its position from 0, and the probability to log with it."""
        if not self._config.task.explores:
            return int(np.argmin(self.scores(event))), 1.0
        chances = self._action_values(event, are_scores=False)
        total = sum(chances)
        with self._lock:
            position = bisect(list(accumulate(chances)), total * (rng or self._random).random())
        return position, chances[position] / total

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self._config.random_seed)

    def __getstate__(self) -> tuple[Any, ...]:
        """Add how far `choose` has drawn, so that a copy does not begin its draws again."""
        drawn = [self._random.bit_generator.state] if "_random" in vars(self) else []
        return (*super().__getstate__(), *drawn)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        super().__setstate__(state[:3])
        for drawn in state[3:]:
            self._random.bit_generator.state = drawn

    def _action_values(self, event: Any, are_scores: bool) -> list[float]:
        if not self._config.task.has_policies:
            raise UsageError("only a bandit has actions to score and to choose from")
        if (one := self._inputs.one(event)) is None:
            raise UsageError("scores and choose take one example")
        kept = self._observe([one], lambda: action_values(self._config, are_scores))
        values: Any = kept.as_value(kept.values) if len(kept.values) else []
        if not values:
            raise DataError("the example was passed over, so it has no actions")
        return list(values)

    def evaluation(self) -> dict[str, Any] | None:
        """Return the estimated value of a bandit's policy beside two others, as `metrics` has it,
        or None while there is no logged label."""
        if not self._config.task.labels.is_logged:
            raise UsageError("only a bandit that learns from a log has an off-policy evaluation")
        return self.metrics().get("off_policy")

    def parse(self, text: str, labelType: object = None) -> Example | list[Example]:
        """Return an Example or, if the model takes events, a list of those of the text's lines."""
        if not self._config.task.is_multiline:
            return Example(self, text)
        return [Example(self, line) for line in self._inputs.lines_of(text)]

    def example(self, line: str, labelType: object = None) -> Example:
        return Example(self, line)

    def finish_example(self, example: object) -> None:
        """Do nothing, since `learn` and `predict` have counted the example."""

    def get_label_type(self) -> LabelType:
        return LabelType[self._config.task.labels.vw_type]

    def get_prediction_type(self) -> PredictionType:
        return PredictionType[self._answers.values.vw_type]

    def metrics(self) -> dict[str, Any]:
        """Return what --metrics_file would hold for the labelled rows handed over so far or, if
        there are none, for the files of -d."""
        with self._lock:
            is_measured = self._session.trainer.stats.metrics.counts.sums["examples"]
            record = (not is_measured and self._job_metrics) or self._own_metrics()
        return record | {"warnings": list(map(self._messages.reword, record["warnings"]))}

    def _own_metrics(self) -> dict[str, Any]:
        """Leave out the earlier totals, which the session carries for `get_sum_loss`."""
        model, stats = self._session.trainer.model, self._session.trainer.stats
        totals, earlier = stats.tally.state["run"], self._earlier_totals
        own: dict[str, Any] = {name: each - earlier.get(name, 0) for name, each in totals.items()}
        cautions = list(self._session.about_metrics())
        summary = summarise(model, stats, self._session.bad_lines.skipped, cautions)
        summary = summary._replace(examples=own["examples"], average_loss=mean_loss(own))
        return metrics_record(model, stats, summary)

    def top_features(self, count: int | None = None, rows: Any = None) -> list[dict[str, Any]]:
        """Return the features that matter most in some rows, or else in the files of -d."""
        return self._inspect("top_features", count, rows).records("top_features")

    def top_columns(self, count: int | None = None, rows: Any = None) -> list[dict[str, Any]]:
        """Return the columns, namespaces and crosses that matter most, likewise."""
        return self._inspect("top_columns", count, rows).records("top_columns")

    def _inspect(self, option: str, count: int | None, rows: Any) -> Findings:
        count = self._given.get(option, TOP_COUNT) if count is None else count
        with self._lock, rewording_errors(self._messages.reword):
            asked = {**WITHOUT_NAMES, "report": None, option: OPTIONS[option].parse(count)}
            config = self._config.replace(**asked, given=self._config.given | {option})
            check_conflicts(config)
            model, job = self._session.predictor, self._job_config
            if rows is None:
                if job is None or not can_read_again(paths_of(job)):
                    raise UsageError(f"{option} finds names in rows, so give it some as `rows`")
                return inspect_files(job.replace(**asked), model, self._messages)
            inspection = Inspection(config, [model], self._messages)
            source = inputs.inputs_of(config, self._messages)
            for load in source.loaders(inputs.listed(rows), learn=False):
                inspection.add(batch := load(), 0, len(batch))
            return inspection.findings(model)

    @property
    def classes(self) -> list[str | int]:
        """Return the class, or a table's action, for each place in a prediction that has a value
        for every one."""
        with self._lock:
            config, last_class = self._config, self._session.trainer.model.task.last_class
        if config.action_words:
            return [*action_names(config)]
        if not config.task.labels.has_classes:
            return []
        words, names = config.label_names, ClassIndex(config, last_class).names
        return [*words, *sorted(map(int, names[len(words) :]))]

    @property
    def weights(self) -> NDArray[np.float32]:
        """Return a read-only copy of the weights, indexed by `vwlite.hash_feature`."""
        count = self.num_weights()
        require_memory(4 * count, "an array of all the weights", "use get_weight_from_name")
        weights = np.empty(count, np.float32)
        with self._lock:
            for start in range(0, count, _SLOTS_AT_A_TIME):
                slots = np.arange(start, min(start + _SLOTS_AT_A_TIME, count)).astype(np.uint32)
                weights[start : start + len(slots)] = slot_weights(self._session.predictor, slots)
        weights.flags.writeable = False  # since writing to it would not change the model
        return weights

    def num_weights(self) -> int:
        return 1 << self._config.bit_precision

    def get_weight(self, index: int, offset: int = 0) -> float:
        if offset:
            raise UsageError("get_weight takes only the offset 0, which is the weight itself")
        with self._lock:
            slots = np.array([index % self.num_weights()], np.uint32)
            return float(slot_weights(self._session.predictor, slots)[0])

    def get_weight_from_name(self, feature_name: str, namespace_name: str = " ") -> Any:
        """Return a feature's weight, or under --oaa a list with one for each class."""
        config = self._config
        if config.task.copies_lines:
            raise UsageError(f"under --{config.task_option}, features share their weights' slots")
        hashed = full_hash(feature_name, namespace_name.strip(), config.hash_seed, config.hash)
        with self._lock:
            weights = feature_weights(self._session.predictor, np.array([hashed]))[
                : config.classes, 0
            ]
            classes = ClassIndex(config, self._session.trainer.model.task.last_class)
        values = weights[np.argsort(classes.labels)].tolist()
        return values if config.classes > 1 else values[0]

    def get_sum_loss(self) -> float:
        """Return the total loss of the labelled lines so far, learned or predicted."""
        return float(self._session.trainer.stats.tally.state["run"]["loss"])

    def get_weighted_examples(self) -> float:
        totals = self._session.trainer.stats.tally.state["run"]
        return float(totals["labelled_weight"] + totals["unlabelled_weight"])


def _first_example(rows: Any) -> Example | None:
    first = rows[0] if type(rows) is list and rows else rows
    return first if type(first) is Example else None
