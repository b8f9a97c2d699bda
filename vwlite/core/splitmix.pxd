# SplitMix64: Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators", OOPSLA 2014.

from libc.stdint cimport uint64_t


cdef inline uint64_t scramble(uint64_t word) noexcept nogil:
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ull
    word = (word ^ word >> 27) * 0x94d049bb133111ebull
    return word ^ word >> 31


cdef inline uint64_t draw_below(uint64_t limit, uint64_t* state) noexcept nogil:
    state[0] += 0x9e3779b97f4a7c15ull
    return scramble(state[0]) % limit
