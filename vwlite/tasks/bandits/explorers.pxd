from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Choice
from vwlite.tasks.bandits.policies cimport Policies


cdef class Explorer:
    cdef float epsilon
    cdef bint first_only
    cdef Buffer sorted

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil
    cdef int learn(self, Policies policies) except -1 nogil
    cdef size_t count_best(self, const Choice* ranking, size_t count) noexcept nogil
    cdef int raise_to_floor(
        self, Choice* choices, size_t count, float epsilon, bint keeps_zeros
    ) except -1 nogil
