from libc.stdint cimport uint32_t

from vwlite.core.batch cimport Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.examples cimport Examples, Extent
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.tasks.task cimport Task


cdef struct Features:
    const uint32_t* places
    const float* values
    size_t count


cdef class StepwiseTask(Task):
    cdef const uint32_t* places  # of the examples at hand
    cdef const float* values
    cdef uint32_t place_mask
    cdef Buffer moved_places, joined_values, weights, scores
    cdef Buffer journal  # the place and the cell of each feature, before each step of the example
    cdef Buffer earlier_counters
    cdef bint has_overflowed
    cdef bint keeps_time  # the rule's clock counts the examples

    # The actions of the example at hand, if the task has such.
    cdef const Extent* actions
    cdef const Row* rows  # before they were expanded
    cdef size_t count
    cdef Extent shared  # linear features that they all have, and that their extents leave out

    cdef bint decide(
        self, size_t index, Prediction* prediction, Predictions predictions, bint learns
    ) except -1 nogil
    cdef void take_actions(self, Examples examples, size_t index) noexcept nogil
    cdef int join(self, Features* whole, const Extent* own, uint32_t model) except -1 nogil
    cdef int score_all(
        self, const Extent* parts, size_t count, uint32_t model, float base, float* scores
    ) except -1 nogil
    cdef float score_of(self, const Extent* own, uint32_t model) except? -1 nogil
    cdef float train(
        self, const Extent* own, uint32_t model, float label, float weight
    ) except? -1 nogil
    cdef float sensitivity(self, Features features, float score, float label) except? -1 nogil
    cdef void undo(self) noexcept nogil

    cdef inline int score_actions(self, uint32_t model, float* scores) except -1 nogil:
        cdef float shared = 0
        if self.shared.count:
            self.score_all(&self.shared, 1, model, 0, &shared)
        return self.score_all(self.actions, self.count, model, shared, scores)
