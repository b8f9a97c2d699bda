from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Predictions


cdef class PredictionValues:
    cdef size_t width
    cdef readonly str vw_type  # the name of VW's PredictionType
    cdef readonly Buffer values

    cdef void put(self, float* out, Predictions predictions, size_t row) noexcept
