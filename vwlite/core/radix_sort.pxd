from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u32


cdef enum:
    WIDEST_DIGIT = 12  # bits that a round of sorting takes; its counts stay in the nearest cache
    DIGITS = 1 << WIDEST_DIGIT


cdef struct Keyed:
    uint32_t key, place


cdef inline uint32_t ascending_key(float value) noexcept nogil:
    value += <float>0  # -0 becomes 0
    cdef uint32_t bits = load_u32(&value)
    return bits ^ (-(bits >> 31) | 0x80000000u)


cdef inline Buffer sorted_by_key(Buffer items, int bits):
    """Sort Keyed items by each digit in turn of keys of so many bits. This overwrites `items`."""
    cdef size_t count = items.size // sizeof(Keyed)
    cdef int rounds = (bits + WIDEST_DIGIT - 1) // WIDEST_DIGIT
    cdef int width = (bits + rounds - 1) // rounds
    cdef Buffer spare = Buffer()
    spare.extend(items.size)
    for number in range(rounds):
        sort_by_digit(<Keyed*>items.data, <Keyed*>spare.data, count, number * width, width)
        items, spare = spare, items
    return items


cdef inline void sort_by_digit(
    const Keyed* items, Keyed* ordered, size_t count, int shift, int width
) noexcept nogil:
    """Equal digits keep their order."""
    cdef uint32_t[DIGITS + 1] starts
    cdef uint32_t mask = (1 << width) - 1
    cdef Keyed item
    memset(starts, 0, (mask + 2) * sizeof(uint32_t))
    for item in items[:count]:
        starts[(item.key >> shift & mask) + 1] += 1
    for digit in range(mask):
        starts[digit + 1] += starts[digit]
    for item in items[:count]:
        start = &starts[item.key >> shift & mask]
        start[0] += 1
        ordered[start[0] - 1] = item
