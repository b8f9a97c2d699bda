# MurmurHash3 (x86, 32 bits), inlined because mmh3 has no C API. A test pins it to mmh3.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.bytes cimport inlined_uint32, load_u32, rotate_left


cdef inline uint32_t scramble(uint32_t word) noexcept nogil:
    return rotate_left(word * 0xcc9e2d51u, 15) * 0x1b873593u


cdef inline inlined_uint32 murmur(const uint8_t* key, uint32_t size, uint32_t seed) noexcept nogil:
    """Hash a key. This reads up to four bytes past it, so it must lie in a Buffer."""
    cdef uint32_t state = seed
    cdef const uint8_t* tail = key + (size & ~3u)
    while key < tail:
        state = rotate_left(state ^ scramble(load_u32(key)), 13) * 5u + 0xe6546b64u
        key += 4
    state ^= scramble(load_u32(tail) & ((1u << 8 * (size & 3u)) - 1u))
    state ^= size
    state = (state ^ state >> 16) * 0x85ebca6bu
    state = (state ^ state >> 13) * 0xc2b2ae35u
    return state ^ state >> 16
