# The first stage of parsing: list where a block's delimiters are, 64 bytes at a time, so that the
# second stage steps from token to token and never from byte to byte.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from vwlite.core.buffer cimport SLACK, Buffer
from vwlite.core.bytes cimport count_ones, trailing_zeros
from vwlite.core.lanes cimport delimiter_bits


cdef inline bint scan(Buffer text, Buffer marks) except -1 nogil:
    """Append the offset of each delimiter to `marks`. True if there are other control bytes."""
    cdef uint64_t bits, controls = 0
    cdef uint32_t* out
    cdef uint32_t at = 0, size = text.size
    cdef const uint8_t* bytes = text.data
    cdef int count, written, step
    memset(text.data + size, c"x", SLACK)
    marks.room(min(size, 1u << 20))
    while at < size:
        bits = delimiter_bits(bytes + at, &controls)
        count = count_ones(bits)
        out = <uint32_t*>marks.room(64 * sizeof(uint32_t))
        marks.size += count * sizeof(uint32_t)
        written = 0
        while written < count:  # in eights, most of a loop's unpredictable exits are avoided
            for step in range(8):
                out[written + step] = at + trailing_zeros(bits)
                bits &= bits - 1
            written += 8
        at += 64
    return controls != 0
