cimport cython
from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport prefetch, trailing_zeros


# A bucket is a key in its low half and the key's number in its high half, or 0. It is loaded and
# stored whole, so other threads may search while one adds: at worst they miss the newest keys.
ctypedef volatile uint64_t Bucket


cdef struct Buckets:
    Bucket* first
    uint32_t mask
    uint32_t multiplier  # of the hash; it follows the last bucket, so the two are replaced as one
    int shift


cdef inline Buckets buckets_in(Buffer memory) noexcept nogil:
    cdef size_t count = memory.size // sizeof(Bucket) - 1
    cdef Bucket* first = <Bucket*>memory.data
    return Buckets(first, count - 1, (<uint64_t*>first)[count], 32 - trailing_zeros(count))


cdef inline uint32_t home_of(Buckets buckets, uint32_t key) noexcept nogil:
    return key * buckets.multiplier >> buckets.shift


cdef inline uint32_t number_from(Buckets buckets, uint32_t at, uint32_t key) noexcept nogil:
    """Return the key's number, or 0, searching on from its home bucket."""
    cdef uint64_t bucket = buckets.first[at]
    while <uint32_t>bucket != key and bucket:
        at = (at + 1) & buckets.mask
        bucket = buckets.first[at]
    return bucket >> 32


@cython.final
cdef class SlotIndex:
    cdef Buffer keys  # uint32, in the order added: key number n is at n - 1
    cdef Buffer buckets  # replaced under the GIL, so another thread can hold on to the old ones
    cdef size_t count

    cdef uint32_t add(self, uint32_t key) except 0 nogil
    cdef int reserve(self, size_t keys) except -1
    cdef int rebuild(self, size_t bucket_count, uint32_t multiplier) except -1

    cdef inline uint32_t find(self, uint32_t key) noexcept nogil:
        """Return the key's number, or 0 if it has none."""
        cdef Buckets buckets = buckets_in(self.buckets)
        return number_from(buckets, home_of(buckets, key), key)

    cdef inline void prefetch_key(self, uint32_t key) noexcept nogil:
        cdef Buckets buckets = buckets_in(self.buckets)
        prefetch(<void*>(buckets.first + home_of(buckets, key)))
