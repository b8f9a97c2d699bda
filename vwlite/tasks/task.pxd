from libc.math cimport expf

from vwlite.core.batch cimport Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport unlikely
from vwlite.core.examples cimport Examples
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.core.slot_index cimport SlotIndex
from vwlite.tasks.undo_log cimport UndoLog
from vwlite.rules.example cimport Example, Range
from vwlite.rules.rule cimport Rule


cdef enum Link:  # in the order of config.LINKS
    IDENTITY
    LOGISTIC
    GLF1
    POISSON


cdef inline float apply_link(Link link, float score) noexcept nogil:
    if link == IDENTITY:
        return score
    if link == POISSON:
        return expf(score)
    cdef float probability = <float>1 / (<float>1 + expf(-score))
    return probability if link == LOGISTIC else <float>2 * probability - <float>1


cdef class Task:
    cdef Rule rule
    cdef Buffer steps, visits  # of the example at hand
    cdef UndoLog undo_log
    cdef SlotIndex weight_index  # gives fixed weights themselves, so that no cell need be read
    cdef object indexing_lock
    cdef size_t classes
    cdef Link link
    cdef bint links_classes
    cdef bint is_stepwise  # `step` does its own scoring and undoing
    cdef readonly bint can_learn
    cdef readonly bint is_fixed  # the weights never change, so any thread may score

    # What the labels have taught, which a model keeps.
    cdef public float least_label, greatest_label
    cdef public int last_class  # under --oaa: 0 or K once either has been learned, else -1

    cdef readonly Buffer counters  # uint64: whatever else the task itself has counted

    cdef float min_prediction  # NaN if not given
    cdef float max_prediction
    cdef Range limits  # that follow from these four

    cdef size_t run(self, Predictions predictions, size_t start, size_t stop, bint learns) except? 0
    cdef void score(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) noexcept nogil
    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil
    cdef void finish_rows(self, Predictions predictions, size_t start, size_t stop) noexcept nogil

    cdef inline void set_limits(self) noexcept nogil:
        cdef float low = self.least_label, high = self.greatest_label
        if self.min_prediction == self.min_prediction:
            low, high = self.min_prediction, max(high, self.min_prediction)
        if self.max_prediction == self.max_prediction:
            low, high = min(low, self.max_prediction), self.max_prediction
        self.limits = Range(low, high)

    cdef inline void widen_range(self, float label) noexcept nogil:
        if unlikely(label < self.least_label or label > self.greatest_label):
            self.least_label = min(self.least_label, label)
            self.greatest_label = max(self.greatest_label, label)
            self.set_limits()
