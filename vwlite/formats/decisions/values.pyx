"""Predictions as numbers in memory, for callers in Python. Actions are in the input's order."""

import numpy as np

from libc.stdint cimport uint32_t

from vwlite.core.batch cimport BAD, SAVE_COMMAND
from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Choice, Predictions
from vwlite.core.row_labels cimport labels_of
from vwlite.formats.prediction_values cimport PredictionValues

from vwlite.formats.prediction_values import NO_CLASS, ClassValues


def action_values(config, bint are_scores=False):
    """Return the values of a task that scores actions, or with `are_scores`, those scores."""
    task = config.task
    if task.is_multiline and not config.action_words:
        return EventValues(config, are_scores)
    lists_all = are_scores or task.explores or task.is_multiline
    return FixedActionValues(config, are_scores) if lists_all else ClassValues(config)


def cost_values(config):
    lists_all = config.csoaa_rank or config.probabilities
    return EventValues(config, False) if lists_all else EventWinners(config)


cdef class ActionValues(PredictionValues):
    cdef bint are_scores

    def __init__(self, config, bint are_scores):
        super().__init__(config)
        self.are_scores = are_scores
        self.vw_type = "ACTION_PROBS" if config.task.explores else "ACTION_SCORES"
        self.vw_type = "SCALARS" if config.probabilities else self.vw_type

    cdef void put(self, float* out, Predictions predictions, size_t row) noexcept:
        cdef const Choice* choices = predictions.choices_of(row)
        for at in range(predictions.examples.action_count(row)):
            out[choices[at].action] = choices[at].score if self.are_scores else choices[at].value


cdef class FixedActionValues(ActionValues):
    """Keeps a number for each of the actions that every row has."""

    def __init__(self, config, bint are_scores):
        super().__init__(config, are_scores)
        self.width = len(config.action_words) if config.task.is_multiline else config.classes

    def as_value(self, Buffer values not None):
        return memoryview(values).cast("f").tolist()

    def as_array(self, Buffer values not None):
        return np.frombuffer(memoryview(values), np.float32).reshape(-1, self.width)


cdef class EventValues(ActionValues):
    """Keeps each event's count of numbers, as uint32, and then those. A bad event has none."""

    def reset(self, size_t lines):
        self.values = Buffer()
        return self.values

    def add(self, Predictions predictions not None, size_t start, size_t stop):
        cdef uint32_t count
        predictions.examples.check_rows(start, stop)
        for row in range(start, stop):
            if (role := predictions.of(row).role) != SAVE_COMMAND:
                count = 0 if role == BAD else self.count_of(predictions, row)
                self.values.append(&count, sizeof(count))
                if count:
                    self.put(<float*>self.values.extend(count * sizeof(float)), predictions, row)

    cdef size_t count_of(self, Predictions predictions, size_t row) noexcept:
        return predictions.examples.action_count(row)

    def as_value(self, Buffer values not None):
        return memoryview(values).cast("f")[1:].tolist() if values.size else []

    def as_array(self, Buffer values not None):
        """Return a list, with an array for each event."""
        cdef size_t at = 0, count
        numbers, events = np.frombuffer(memoryview(values), np.float32), []
        while at * sizeof(float) < values.size:
            count = (<uint32_t*>values.data)[at]
            events.append(numbers[at + 1:at + 1 + count])
            at += 1 + count
        return events


cdef class EventWinners(EventValues):
    """Keeps the class of each event's winning line."""

    def __init__(self, config):
        super().__init__(config, False)
        self.vw_type = "MULTICLASS"

    cdef size_t count_of(self, Predictions predictions, size_t row) noexcept:
        return 1

    cdef void put(self, float* out, Predictions predictions, size_t row) noexcept:
        classes = labels_of(predictions, row).keys
        (<uint32_t*>out)[0] = classes[predictions.of(row).truth]

    def as_value(self, Buffer values not None):
        return next(iter(self.as_array(values).tolist()), NO_CLASS)

    def as_array(self, Buffer values not None):
        events = EventValues.as_array(self, values)
        classes = [each.view(np.uint32)[0] if len(each) else NO_CLASS for each in events]
        return np.array(classes, np.int64)


cdef class LabelSetValues(PredictionValues):
    """Keeps each class's probability, or else whether it is predicted."""

    cdef bint has_probabilities

    def __init__(self, config):
        super().__init__(config)
        self.width, self.has_probabilities = config.classes, config.probabilities
        self.vw_type = "SCALARS" if config.probabilities else "MULTILABELS"

    cdef void put(self, float* out, Predictions predictions, size_t row) noexcept:
        for at in range(self.width):
            out[at] = predictions.outputs_of(row)[at]

    def as_value(self, values):
        numbers = PredictionValues.as_value(self, values)
        if self.has_probabilities:
            return numbers
        return [position for position, score in enumerate(numbers) if score > 0]

    def as_array(self, values):
        numbers = PredictionValues.as_array(self, values)
        return numbers if self.has_probabilities else numbers > 0
