# VW's random number generator, so that a seed makes the same choices.

from libc.stdint cimport uint64_t


cdef inline float uniform(uint64_t* state) noexcept nogil:
    """Draw a number from 0 up to 1."""
    state[0] = 0xeece66d5deece66dull * state[0] + 2147483647ull
    return (state[0] >> 25 & 0x7fffff) / <float>(1 << 23)
