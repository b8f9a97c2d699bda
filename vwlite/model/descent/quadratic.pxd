cimport cython

from vwlite.core.buffer cimport Buffer
from vwlite.model.descent.objective cimport Derivatives, Objective


@cython.final
cdef class Quadratic:
    cdef Objective objective
    cdef size_t size  # in columns
    cdef Buffer weights  # float64
    cdef double bias
    cdef Buffer rows  # Derivatives
    cdef Buffer moments  # by column
    cdef double total_curvature
    cdef double bias_move  # that `step_with_bias` has made, and the rows' slopes do not show yet

    cdef Derivatives along(self, size_t column) noexcept nogil
    cdef Derivatives along_bias(self) noexcept nogil
    cdef double best_weight(self, size_t column, Derivatives loss) noexcept nogil
    cdef double violation(self, size_t column, Derivatives loss) noexcept nogil
    cdef void step(self, size_t column, Derivatives loss, double rate) noexcept nogil
    cdef double step_with_bias(self, size_t column) noexcept nogil
    cdef double step_bias(self, double rate) noexcept nogil
    cdef void prefetch_column(self, size_t column) noexcept nogil

    cdef inline double weight(self, size_t column) noexcept nogil:
        return (<double*>self.weights.data)[column]
