# The first stage of the general parser: list where some lines' delimiters are, 64 bytes at a time,
# so that no later stage steps from byte to byte.
# A *mark* is the offset of a space, tab, CR, LF or bar.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones, inlined_void, kept_scalar, trailing_zeros
from vwlite.core.lanes cimport break_bits, byte_bits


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


cdef inline inlined_void list_bits(
    uint32_t* out, uint64_t bits, uint32_t offset, int most
) noexcept nogil:
    """Write the offset of each set bit, and rubbish after them, up to `most` entries or one more.

    Callers give the largest count so far, since a loop of steady length is never mispredicted.
    """
    cdef const uint32_t* end = out + most
    while out < end:
        out[0] = kept_scalar(offset + trailing_zeros(bits))
        bits &= bits - 1
        out[1] = kept_scalar(offset + trailing_zeros(bits))
        bits &= bits - 1
        out += 2
