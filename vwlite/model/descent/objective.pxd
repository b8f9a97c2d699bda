from vwlite.core.buffer cimport Buffer
from vwlite.model.descent.columns cimport Columns


cdef struct Derivatives:
    double slope
    double curvature


cdef class Objective:
    cdef Columns columns
    cdef double l1, l2  # times the total importance
    cdef bint has_bias, is_logistic
    cdef double negative, spread  # of logistic loss's labels
    cdef int output  # -1 without --oaa

    cdef double label(self, size_t row) noexcept nogil
    cdef Derivatives derivatives(self, size_t row, double margin) noexcept nogil
    cdef double value(self, Buffer weights, Buffer margins) noexcept
    cdef double penalty(self, Buffer weights) noexcept nogil
    cdef Buffer margins(self, Buffer weights, double bias)
