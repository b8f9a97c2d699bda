from libc.stdint cimport uint8_t

from vwlite.readers.tokens.numbers cimport Reading


cpdef enum DecimalMark:  # of a file
    UNKNOWN_MARK  # a point, but 1,234 could mean either
    COMMA
    POINT


cdef Reading read_displayed(
    const uint8_t* text, size_t size, DecimalMark mark, float* value
) noexcept nogil
