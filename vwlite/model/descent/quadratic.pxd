from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.model.descent.objective cimport Derivatives, Objective


cdef class Quadratic:
    cdef Objective objective
    cdef size_t size  # in columns
    cdef Buffer weights  # float64
    cdef double bias
    cdef Buffer rows  # Derivatives
    cdef Buffer moments  # by column
    cdef double total_curvature
    cdef double bias_move  # that such steps have made, and the rows' slopes do not show yet

    cdef Derivatives along(self, size_t column) noexcept nogil
    cdef Derivatives along_bias(self) noexcept nogil
    cdef double best_weight(self, size_t column, Derivatives loss) noexcept nogil
    cdef double violation(self, size_t column, Derivatives loss) noexcept nogil
    cdef double sweep(
        self, const uint32_t* order, size_t count, double rate, bint centres
    ) except -1 nogil
    cdef double step(self, size_t column, double rate, bint centres) except -1 nogil
    cdef double step_bias(self, double rate) noexcept nogil

    cdef inline double weight(self, size_t column) noexcept nogil:
        return (<double*>self.weights.data)[column]
