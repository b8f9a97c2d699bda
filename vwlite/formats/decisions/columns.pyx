"""Predictions as the rows of a table."""

import os

from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.choices cimport sample
from vwlite.core.predictions cimport Choice, Predictions
from vwlite.core.row_labels cimport labels_of
from vwlite.core.splitmix cimport draw_below, scramble
from vwlite.formats.number_text cimport append_whole
from vwlite.formats.prediction_columns cimport PredictionColumns, probability_of
from vwlite.formats.tables.rows cimport BARE_TEXT, TEXT, Rows
from vwlite.tasks.class_scores cimport ClassScores

from vwlite.formats.prediction_columns import ranked_columns, refuse_top_classes
from vwlite.formats.tables.heading import TEXTS
from vwlite.options.labels import action_names, class_words


cdef uint64_t process_salt = 0  # so that the forked workers of a server do not draw alike


def _change_salt():
    global process_salt
    process_salt = int.from_bytes(os.urandom(8))


os.register_at_fork(after_in_child=_change_salt)


cdef int add_whole(Rows rows, uint64_t number) except -1 nogil:
    cdef size_t start = rows.text.size
    append_whole(rows.text, number)
    return rows.end_text(start, BARE_TEXT)


cdef class ActionColumns(PredictionColumns):
    """Gives the best action. A task that explores also draws one, with the probability to log.

    The draws repeat only if this run is given a seed. Otherwise, a command that is run for each
    visitor would always draw the same number, and the probability that it logs would be false.
    """

    cdef bint explores, is_seeded
    cdef size_t name_count, first_number
    cdef uint64_t random_state

    def __init__(self, config):
        self.explores, self.top_count = config.task.explores, config.top_classes or 0
        names = action_names(config)
        self.name_count = len(names) if config.action_words else 0
        self.first_number = not config.task.is_multiline
        self.is_seeded = "random_seed" in config.given
        self.random_state = config.random_seed if self.is_seeded else int.from_bytes(os.urandom(8))
        drawn = [("action", True), ("propensity", False)] if self.explores else []
        own = [("prediction", True), *drawn, *ranked_columns(self.top_count)]
        super().__init__(config, own, names)

    cdef int add_own(
        self, Rows rows, Predictions predictions, size_t row, ClassScores classes
    ) except -1 nogil:
        cdef const Choice* choices = predictions.choices_of(row)
        cdef size_t count = predictions.examples.action_count(row)
        cdef float probability
        self.add_action(rows, choices.action)
        if self.explores:
            self.add_action(rows, sample(choices, count, self.uniform(), &probability).action)
            rows.add_float(probability)
        for at in range(min(self.top_count, count)):
            self.add_action(rows, choices[at].action)
            rows.add_float(choices[at].value if self.explores else at == 0)

    cdef float uniform(self) noexcept nogil:
        cdef uint64_t drawn = draw_below(1 << 24, &self.random_state)
        if not self.is_seeded:
            drawn = scramble(drawn ^ process_salt) >> 40
        return drawn / <float>(1 << 24)

    cdef int add_action(self, Rows rows, uint32_t action) except -1 nogil:
        if action < self.name_count:
            return self.add_name(rows, action)
        return add_whole(rows, action + self.first_number)


cdef class CostColumns(PredictionColumns):
    """Gives the class of an event's winning line."""

    def __init__(self, config):
        refuse_top_classes(config)
        super().__init__(config, [("prediction", True)])

    cdef int add_own(
        self, Rows rows, Predictions predictions, size_t row, ClassScores classes
    ) except -1 nogil:
        return add_whole(rows, labels_of(predictions, row).keys[predictions.of(row).truth])


cdef class LabelSetColumns(PredictionColumns):
    """Gives the predicted classes, joined by commas, and then any likeliest ones."""

    cdef bint is_logistic

    def __init__(self, config):
        self.is_logistic = config.loss_function == "logistic"
        self.top_count = min(config.top_classes or 0, config.known_classes)
        own = [("prediction", True), *ranked_columns(self.top_count)]
        super().__init__(config, own, class_words(config), "probability")
        at = self.kept_count
        joined = self.headings[at]._replace(type=TEXTS)
        self.headings = (*self.headings[:at], joined, *self.headings[at + 1:])

    cdef float expected_of(
        self, Predictions predictions, size_t row, size_t output, ClassScores classes
    ) except? -1 nogil:
        return probability_of(predictions.scores_of(row)[output], self.is_logistic)

    cdef int add_own(
        self, Rows rows, Predictions predictions, size_t row, ClassScores classes
    ) except -1 nogil:
        cdef size_t start = rows.text.size
        for at in range(self.width):
            if predictions.scores_of(row)[at] > 0:
                rows.text.append(b",", rows.text.size > start)
                name = self.names.cell(at, 0)
                rows.text.append(rows.text_of(name), name.size)
        if rows.text.size == start:  # as in the input, where an empty cell is an unknown label
            rows.text.append(b"[]", 2)
        rows.end_text(start, TEXT)
        for rank in range(self.top_count):
            classes.move_to(row)
            position = classes.ranked(row, rank)
            self.add_name(rows, position)
            rows.add_float(self.expected_of(predictions, row, position, classes))
