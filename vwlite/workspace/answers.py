"""Predictions in the forms that a Workspace returns them in."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vwlite.core.buffer import Buffer
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_columns import PredictionColumns
from vwlite.formats.prediction_values import PredictionValues
from vwlite.formats.tables.rows import Rows
from vwlite.options.config import Config
from vwlite.options.labels import class_words, label_values
from vwlite.registry import load


class Answers:
    """Gives what -p would write. For rows by column name, that makes a class its word."""

    def __init__(self, config: Config) -> None:
        self.values: PredictionValues = load(config.task.predictions.values)(config)
        picks = self.values.vw_type == "MULTICLASS"
        names_sets = config.takes_named_rows and self.values.vw_type == "MULTILABELS"
        self._listed_words = class_words(config) if names_sets and config.label_names else []
        has_words = config.takes_named_rows and (picks or config.binary)
        self._words = {label: word for word, label in label_values(config).items() if has_words}

    def one(self, values: Buffer) -> Any:
        value: Any = self.values.as_value(values)
        if self._listed_words:
            return [self._listed_words[position] for position in value]
        return self._words.get(value, value) if self._words else value

    def many(self, values: Buffer) -> Any:
        array = self.values.as_array(values)
        if not self._words:
            return array
        labels, places = np.unique(array, return_inverse=True)
        return np.array([self._words.get(each, each) for each in labels.tolist()], object)[places]


class TableAnswers:
    """An observer that keeps the rows of --predictions_table."""

    def __init__(self, columns: PredictionColumns) -> None:
        self._columns = columns
        self._parts: list[Rows] = []

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        self._parts.append(self._columns.format(predictions, start, stop))

    def records(self) -> list[dict[str, Any]]:
        return [record for part in self._parts for record in part.records()]

    def like(self, frame: Any, kept: Mapping[int, Any]) -> Any:
        """Return a frame of the same library. `kept` has its Arrow columns by their positions."""
        from vwlite.formats.tables.arrow import frame_like  # dicts need no pyarrow

        answers = frame_like(frame, self._columns.headings, self._parts, list(kept.values()))
        if not hasattr(frame, "iloc"):
            return answers
        for at, position in enumerate(kept):  # from Arrow, integers with gaps would be floats
            answers.isetitem(at, frame.iloc[:, position].array.copy())
        return answers.set_axis(frame.index)
