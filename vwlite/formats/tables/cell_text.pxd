# What the formats of text share in writing a cell.

from libc.stdint cimport uint8_t, uint64_t

from vwlite.core.bytes cimport flag_below, flag_equal, load_u64, trailing_zeros


cdef inline bint is_plain(
    const uint8_t* text, size_t size, uint8_t special, uint8_t other_special
) noexcept nogil:
    """Return whether a cell has no control byte, no quote, and neither of two special bytes."""
    cdef uint64_t found = 0
    cdef size_t at = 0
    while not found:  # the NUL after the cell ends this
        word = load_u64(text + at)
        found = flag_below(word, c" ") | flag_equal(word, c'"')
        found |= flag_equal(word, special) | flag_equal(word, other_special)
        at += 8
    return at - 8 + (trailing_zeros(found) >> 3) == size
