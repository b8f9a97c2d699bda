"""The task of predicting one number: for regression, or for two classes."""

from vwlite.core.predictions cimport Predictions
from vwlite.rules.rule cimport Rule


cdef class ScalarTask(Task):
    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.binary = config.binary
        self.shows_stored_score = (
            bool(config.classweight) or (rule.shows_stored_score and not config.binary)
        )
        self.midpoint = sum(config.logistic_labels) / 2

    cdef void score(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) noexcept nogil:
        self.rule.score(example, row.base, &prediction.raw)

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        return self.predict_and_update(example, row, prediction) and self.finish(example, prediction)
