cimport cython
from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer


cdef struct Bucket:
    uint32_t key
    uint32_t number  # 0 in an empty bucket


@cython.final
cdef class SlotIndex:
    cdef Buffer keys  # uint32, in the order added: key number n is at n - 1
    cdef Bucket* buckets
    cdef int bits
    cdef size_t count

    cdef uint32_t add(self, uint32_t key) except 0 nogil
    cdef int rebuild(self, int bits) except -1 nogil

    cdef inline Bucket* bucket_for(self, uint32_t key) noexcept nogil:
        cdef size_t at = (key * 0x9e3779b97f4a7c15ull) >> (64 - self.bits)
        while self.buckets[at].number and self.buckets[at].key != key:
            at = (at + 1) & ((<size_t>1 << self.bits) - 1)
        return self.buckets + at

    cdef inline uint32_t find(self, uint32_t key) noexcept nogil:
        """The key's number, or 0 if it has none."""
        return self.bucket_for(key).number
