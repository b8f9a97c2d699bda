# Hashes that depend on a random odd multiplier, so that no list of keys can be chosen to collide.
# MurmurHash would not do: some words collide under all of its seeds.
#
# Texts are compared here too, by the same words that are hashed. A text must lie in a Buffer, since
# eight bytes are read of even an empty one.

from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.bytes cimport first_bytes, folded_product, load_u64
from vwlite.core.cell_view cimport Text


cdef enum:
    USUAL_SIZE = 32  # bytes that are taken in any case, since a loop's end would be mispredicted


cdef inline uint32_t hash_text(Text text, uint64_t multiplier) noexcept nogil:
    cdef uint64_t state = (text.size + 2ull) * multiplier
    for pair in range(<size_t>USUAL_SIZE // 16):
        state = absorb_pair(state, text, 16 * pair, multiplier)
    for pair in range(<size_t>USUAL_SIZE // 16, (<size_t>text.size + 15) // 16):
        state = absorb_pair(state, text, 16 * pair, multiplier)
    return hash_number(state, multiplier)


cdef inline uint64_t absorb_pair(
    uint64_t state, Text text, size_t at, uint64_t multiplier
) noexcept nogil:
    return folded_product(word_at(text, at) ^ multiplier, word_at(text, at + 8) ^ state)


cdef inline bint is_same_text(Text one, Text other) noexcept nogil:
    cdef uint64_t difference = 0
    if one.size != other.size:
        return False
    for word in range(<size_t>USUAL_SIZE // 8):
        difference |= word_at(one, 8 * word) ^ word_at(other, 8 * word)
    for word in range(<size_t>USUAL_SIZE // 8, (<size_t>one.size + 7) // 8):
        difference |= word_at(one, 8 * word) ^ word_at(other, 8 * word)
    return difference == 0


cdef inline uint64_t word_at(Text text, size_t at) noexcept nogil:
    """Return eight bytes from an offset, or else the last eight, or all of a shorter text."""
    return load_u64(text.start + min(at, max(text.size, 8u) - 8)) & first_bytes(text.size)


cdef inline uint32_t hash_number(uint64_t number, uint64_t multiplier) noexcept nogil:
    number *= multiplier
    return (number ^ number >> 32) * multiplier >> 32


cdef inline uint64_t random_multiplier() except 0:
    from os import urandom

    return int.from_bytes(urandom(8)) | 1
