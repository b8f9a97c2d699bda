# The first stage of the general parser: list where some lines' delimiters are, 64 bytes at a time,
# so that no later stage steps from byte to byte.
# A *mark* is the offset of a space, tab, CR, LF or bar.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.bit_lists cimport list_bits
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones
from vwlite.core.wide_lanes cimport break_bits, byte_bits


cdef inline bint scan(
    const uint8_t* text, uint32_t at, uint32_t stop, Buffer marks
) except -1 nogil:
    """List the marks, and a few past `stop`. Return whether the text has other control bytes."""
    cdef uint64_t controls = 0
    cdef int most = 0
    marks.size = 0
    while at < stop:
        bits = break_bits(text + at, &controls) | byte_bits(text + at, c" ")
        most = max(most, count_ones(bits))
        list_bits(<uint32_t*>marks.room(64 * sizeof(uint32_t)), bits, at, most)
        marks.size += count_ones(bits) * sizeof(uint32_t)
        at += 64
    return controls != 0
