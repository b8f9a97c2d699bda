cdef class Loss:
    cdef bint is_logistic

    cdef float value(self, float p, float y) noexcept nogil
    cdef float dloss(self, float p, float y) noexcept nogil
    cdef float invariant_step(self, float p, float y, float rate, float reach) noexcept nogil
