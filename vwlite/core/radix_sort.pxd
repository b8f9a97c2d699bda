from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.buffer cimport Buffer


cdef enum:
    WIDEST_DIGIT = 12  # bits that a round of sorting takes; its counts stay in the nearest cache
    DIGITS = 1 << WIDEST_DIGIT


cdef inline Buffer sorted_words(Buffer words, int bits):
    """Sort uint32 of so many bits by each digit in turn. This overwrites the buffer given."""
    cdef size_t count = words.size // sizeof(uint32_t)
    cdef int rounds = (bits + WIDEST_DIGIT - 1) // WIDEST_DIGIT
    cdef int width = (bits + rounds - 1) // rounds
    cdef Buffer spare = Buffer()
    spare.extend(words.size)
    for number in range(rounds):
        sort_by_digit(<uint32_t*>words.data, <uint32_t*>spare.data, count, number * width, width)
        words, spare = spare, words
    return words


cdef inline void sort_by_digit(
    const uint32_t* words, uint32_t* ordered, size_t count, int shift, int width
) noexcept:
    cdef uint32_t[DIGITS + 1] starts
    cdef uint32_t word, mask = (1 << width) - 1
    memset(starts, 0, sizeof(starts))
    for word in words[:count]:
        starts[(word >> shift & mask) + 1] += 1
    for digit in range(mask):
        starts[digit + 1] += starts[digit]
    for word in words[:count]:
        start = &starts[word >> shift & mask]
        start[0] += 1
        ordered[start[0] - 1] = word
