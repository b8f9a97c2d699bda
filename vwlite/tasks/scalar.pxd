from vwlite.core.batch cimport LABELLED, Row
from vwlite.core.predictions cimport Prediction
from vwlite.tasks.task cimport Learner
from vwlite.rules.rule cimport Example


cdef class ScalarLearner(Learner):
    cdef bint binary
    cdef bint shows_stored_score
    cdef float midpoint  # between the negative and the positive label

    cdef bint settle(self, Example* example, const Row* row, Prediction* prediction) except -1 nogil

    cdef inline bint finish(self, const Prediction* prediction) except -1 nogil:
        """Tell the rule that a settled example is over, if it was learned. False on overflow."""
        if self.learns and prediction.role == LABELLED and prediction.weight > 0:
            return self.rule.finish_example(prediction.weight)
        return True
