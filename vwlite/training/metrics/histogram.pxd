cimport cython
from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport load_u32, prefetch


cdef enum:
    PLACE_BITS = 14
    PLACES = 1 << PLACE_BITS
    MOST_BINS = PLACES // 4  # at a quarter full, few searches take a second step


cdef struct Bin:
    double weight  # 0 in an empty place
    double total  # of the values, times their weights
    uint32_t key


cdef inline uint32_t rank_of(float value) noexcept nogil:
    """Ascends with the value. The 1 taken off puts 0 and 0.5 last in their bins, so that no bin
    straddles the line between two classes."""
    value += <float>0  # -0 becomes 0
    cdef uint32_t bits = load_u32(&value)
    return (bits ^ (-(bits >> 31) | 0x80000000u)) - 1u


cdef inline uint32_t home_of(uint32_t key) noexcept nogil:
    return key * 0x9e3779b1u >> (32 - PLACE_BITS)


@cython.final
cdef class Histogram:
    cdef Bin* places  # a hash table
    cdef size_t count
    cdef int shift  # the low bits of a rank that its key leaves out

    cdef int coarsen(self) except -1 nogil
    cdef double width_of(self, uint32_t key) noexcept

    cdef inline void put(self, uint32_t key, double weight, double total) noexcept nogil:
        cdef uint32_t at = home_of(key)
        while self.places[at].key != key and self.places[at].weight != 0:
            at = (at + 1) % PLACES
        cdef Bin* bin = self.places + at
        self.count += bin.weight == 0
        bin.key = key
        bin.weight += weight
        bin.total += total

    cdef inline void expect(self, float value) noexcept nogil:
        cdef Bin* home = self.places + home_of(rank_of(value) >> self.shift)
        prefetch(home)
        prefetch(home + 1)

    cdef inline int add(self, float value, double weight) except -1 nogil:
        """The weight must be above 0."""
        self.put(rank_of(value) >> self.shift, weight, weight * value)
        return self.coarsen() if self.count > MOST_BINS else 0
