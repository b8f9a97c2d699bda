# MurmurHash3 (x86, 32 bits), inlined because mmh3 has no C API. A test pins it to mmh3.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.bytes cimport inlined_uint32, load_u32, rotate_left


cdef inline uint32_t scramble(uint32_t word) noexcept nogil:
    return rotate_left(word * 0xcc9e2d51u, 15) * 0x1b873593u


cdef inline uint32_t mix(uint32_t state, uint32_t word) noexcept nogil:
    return rotate_left(state ^ scramble(word), 13) * 5u + 0xe6546b64u


cdef inline uint32_t masked_to_bytes(uint32_t word, uint32_t count) noexcept nogil:
    return word & ((1u << 8 * count) - 1u)


cdef inline inlined_uint32 finish(uint32_t state, uint32_t tail, uint32_t size) noexcept nogil:
    state ^= scramble(masked_to_bytes(tail, size & 3u)) ^ size
    state = (state ^ state >> 16) * 0x85ebca6bu
    state = (state ^ state >> 13) * 0xc2b2ae35u
    return state ^ state >> 16


cdef inline inlined_uint32 murmur(const uint8_t* key, uint32_t size, uint32_t seed) noexcept nogil:
    """Hash a key. This reads up to four bytes past it, so it must lie in a Buffer."""
    cdef const uint8_t* tail = key + (size & ~3u)
    while key < tail:
        seed, key = mix(seed, load_u32(key)), key + 4
    return finish(seed, load_u32(tail), size)


cdef inline inlined_uint32 murmur_joined(
    const uint8_t* first, uint32_t first_size, const uint8_t* second, uint32_t second_size,
    uint32_t seed,
) noexcept nogil:
    """Hash two keys as one. To copy them together would stall the loads that follow."""
    cdef const uint8_t* tail = first + (first_size & ~3u)
    cdef uint32_t left = first_size & 3u, at = 0
    while first < tail:
        seed, first = mix(seed, load_u32(first)), first + 4
    cdef uint32_t word = masked_to_bytes(load_u32(tail), left) | load_u32(second) << 8 * left
    while at + 4 <= left + second_size:
        at += 4
        seed, word = mix(seed, word), load_u32(second + at - left)
    return finish(seed, word, first_size + second_size)
