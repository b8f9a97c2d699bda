from vwlite.core.batch cimport Row
from vwlite.core.predictions cimport Prediction
from vwlite.tasks.task cimport Task
from vwlite.rules.example cimport Example


cdef class ScalarTask(Task):
    cdef bint binary, shows_stored_score
    cdef float midpoint  # between the negative and the positive label

    cdef bint predict_and_update(
        self, Example* example, const Row* row, Prediction* prediction
    ) except -1 nogil

    cdef inline bint finish(self, Example* example, Prediction* prediction) except -1 nogil:
        """Tell the rule that the example is over, if it was learned. Return False on overflow."""
        if example.is_learned and prediction.weight > 0:
            return self.rule.finish_example(prediction.weight)
        return True
