from libc.stdint cimport uint32_t

from vwlite.rules.rule cimport Rule


cdef struct Group:  # one class's weights
    double scale
    double squared_norm  # of the stored vector, so scaling never invalidates it
    double bias
    double bias_gradient  # of the open batch


cdef struct Progress:  # the scalars are this, then a Group for each class
    double steps
    double open_examples


cdef class ScaledVector(Rule):
    cdef double learning_rate, l2, max_norm, bias_rate, batch_size
    cdef uint32_t outputs

    cdef double rate(self, double step) noexcept nogil
    cdef double shrinkage(self, double step) noexcept nogil
    cdef bint close_batch(self) except -1 nogil
    cdef void fold(self, uint32_t output) noexcept nogil
