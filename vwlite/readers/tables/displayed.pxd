from libc.stdint cimport uint8_t

from vwlite.readers.tokens.numbers cimport Reading


cdef enum:
    LONGEST = 64  # bytes
    PLAIN_ROOM = 88  # for that many, and for the words that reading them may load


cpdef enum DecimalMark:  # of a file
    UNKNOWN_MARK  # a point, but 1,234 could mean either
    COMMA
    POINT


cdef Reading read_displayed(
    const uint8_t* text, size_t size, DecimalMark mark, float* value
) noexcept nogil
cdef size_t put_undecorated(
    uint8_t* out, const uint8_t* text, size_t size, DecimalMark mark
) noexcept nogil
