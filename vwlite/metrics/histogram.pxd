from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.radix_sort cimport ascending_key


cdef enum:
    FIRST_PLACES = 64
    PLACES_TO_A_BIN = 4  # at a quarter full, few searches take a second step
    MOST_BINS = 4096
    MOST_SAMPLES = 256  # that are added at once


cdef struct Sample:
    double weight  # above 0
    float value


cdef struct Bin:
    double weight  # 0 in an empty place
    double total  # of the values, times their weights
    uint32_t key


cdef inline uint32_t rank_of(float value) noexcept nogil:
    """Return a key that ascends with the value. Subtracting 1 puts 0 and 0.5 last in their bins,
    so that no bin straddles the line between two classes."""
    return ascending_key(value) - 1u


cdef class Histogram:
    cdef Bin* places  # a hash table, which grows with the bins
    cdef size_t place_count  # a power of 2
    cdef uint64_t seed  # of the steps that a search takes
    cdef size_t count
    cdef int shift  # the low bits of a rank that its key leaves out

    cdef int add_all(self, const Sample* samples, size_t count) except -1 nogil
    cdef int make_room(self) except -1 nogil
    cdef int rebuild(self, size_t place_count, int dropped_bits) except -1 nogil
    cdef double width_of(self, uint32_t key) noexcept

    cdef inline size_t home_of(self, uint32_t key) noexcept nogil:
        """Neighbouring keys start at neighbouring places, and those of each sign half a table
        apart, so the bins of a smooth distribution seldom collide."""
        return (key + (key >> 31 - self.shift) * (self.place_count // 2)) & (self.place_count - 1)

    cdef inline Bin* place_of(self, uint32_t key) noexcept nogil:
        """Return a key's bin, or the empty place where it would go."""
        cdef size_t at = self.home_of(key), mask = self.place_count - 1
        while self.places[at].key != key and self.places[at].weight != 0:
            mixed = <uint64_t>((key ^ self.seed) * 0x9e3779b97f4a7c15ull)
            at = (at + ((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15ull >> 48 | 1)) & mask
        return self.places + at

    cdef inline void put(self, uint32_t key, double weight, double total) noexcept nogil:
        cdef Bin* bin = self.place_of(key)
        self.count += bin.weight == 0
        bin.key = key
        bin.weight += weight
        bin.total += total

    cdef inline int add(self, float value, double weight) except -1 nogil:
        """Add a value, whose weight must be above 0."""
        self.put(rank_of(value) >> self.shift, weight, weight * value)
        return self.make_room() if self.count * PLACES_TO_A_BIN > self.place_count else 0
