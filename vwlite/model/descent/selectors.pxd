from libc.stdint cimport uint64_t

from vwlite.model.descent.quadratic cimport Quadratic


cdef class Selector:
    cdef double rate, tolerance
    cdef size_t top_k
    cdef uint64_t seed, stream, random_state

    cdef int calibrate(self, Quadratic at_zero) except -1
    cdef void reseed(self, uint64_t round_number) noexcept
    cdef bint improve(self, Quadratic model, double objective) except -1
    cdef int visit_columns(self, Quadratic model) except -1
    cdef bint is_settled(self, Quadratic model, double largest_move) except -1
