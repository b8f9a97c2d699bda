from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Choice
from vwlite.tasks.stepwise cimport StepwiseTask


cdef enum CostType:  # in the order of --cb_type's choices
    MTR
    IPS
    DR
    DM


cdef struct Logged:
    uint32_t action
    float cost, probability, weight


cdef struct Counters:  # two more follow for each policy: its examples learned, and their actions
    uint64_t examples  # learned
    uint64_t random_state  # of bagging
    uint64_t draws  # of --cbify, while learning


cdef class Policies(StepwiseTask):
    cdef CostType cost_type
    cdef bint has_constant
    cdef float least_probability  # --clip_p
    cdef double tested_weight  # of the labelled examples that -t has predicted
    cdef Buffer targets, estimates
    cdef Logged logged  # of the example at hand

    cdef int rank(self, uint32_t model, Choice* ranking) except -1 nogil
    cdef int learn_policy(self, uint32_t policy, uint32_t model, float probability) except -1 nogil
    cdef float* find_targets(
        self, CostType kind, uint32_t cost_model, float probability, bint trains
    ) except NULL nogil

    cdef inline size_t linear_count(self, size_t action) noexcept nogil:
        """An action's base is the number of linear features that its expansion gained."""
        return self.rows[action].feature_count + <int>self.rows[action].base + self.has_constant

    cdef inline Counters* counted(self) noexcept nogil:
        return <Counters*>self.counters.data
