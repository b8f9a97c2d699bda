from vwlite.core.batch cimport Row
from vwlite.core.predictions cimport Prediction
from vwlite.learners.learner cimport Learner
from vwlite.rules.rule cimport Example


cdef class ScalarLearner(Learner):
    cdef bint binary
    cdef bint shows_stored_score
    cdef float midpoint  # between the negative and the positive label

    cdef bint settle(self, Example* example, const Row* row, Prediction* prediction) except -1 nogil
