# Hashes that depend on a random odd multiplier, so that no list of keys can be chosen to collide.
# MurmurHash would not do: some words collide under all of its seeds.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport load_u32


cdef inline uint32_t hash_text(
    const uint8_t* text, uint32_t size, uint64_t multiplier
) noexcept nogil:
    """The text must lie in a Buffer."""
    cdef uint64_t state = (size + 1ull) * multiplier
    cdef const uint8_t* tail = text + (size & ~3u)
    while text < tail:
        state = (state ^ state >> 32 ^ load_u32(text)) * multiplier
        text += 4
    state ^= state >> 32 ^ (load_u32(tail) & ((1u << 8 * (size & 3u)) - 1u))
    return hash_number(state, multiplier)


cdef inline uint32_t hash_number(uint64_t number, uint64_t multiplier) noexcept nogil:
    number *= multiplier
    return (number ^ number >> 32) * multiplier >> 32


cdef inline uint64_t random_multiplier() except 0:
    from os import urandom

    return int.from_bytes(urandom(8)) | 1
