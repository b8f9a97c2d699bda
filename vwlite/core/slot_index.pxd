cimport cython
from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport prefetch


# A bucket is a key in its high half and the key's number in its low half, or 0. It is loaded and
# stored whole, so other threads may search while one adds: at worst they miss the newest keys.
ctypedef volatile uint64_t Bucket


cdef struct Buckets:
    Bucket* first
    size_t mask


cdef inline Buckets buckets_in(Buffer memory) noexcept nogil:
    return Buckets(<Bucket*>memory.data, memory.size // sizeof(Bucket) - 1)


cdef inline size_t home_of(Buckets buckets, uint32_t key) noexcept nogil:
    return key * 0x9e3779b97f4a7c15ull >> 31 & buckets.mask


cdef inline uint32_t number_of(Buckets buckets, uint32_t key) noexcept nogil:
    """0 if the key has none."""
    cdef size_t at = home_of(buckets, key)
    cdef uint64_t bucket = buckets.first[at]
    while bucket >> 32 != key and bucket:
        at = (at + 1) & buckets.mask
        bucket = buckets.first[at]
    return <uint32_t>bucket


@cython.final
cdef class SlotIndex:
    cdef Buffer keys  # uint32, in the order added: key number n is at n - 1
    cdef Buffer buckets  # replaced under the GIL, so another thread can hold on to the old ones
    cdef size_t count

    cdef uint32_t add(self, uint32_t key) except 0 nogil
    cdef int reserve(self, size_t keys) except -1

    cdef inline uint32_t find(self, uint32_t key) noexcept nogil:
        """The key's number, or 0 if it has none."""
        return number_of(buckets_in(self.buckets), key)

    cdef inline void prefetch(self, uint32_t key) noexcept nogil:
        cdef Buckets buckets = buckets_in(self.buckets)
        prefetch(<void*>(buckets.first + home_of(buckets, key)))
