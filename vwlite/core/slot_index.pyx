"""A hash table that numbers 32-bit keys 1, 2, 3, ... in the order in which they are added."""

cimport cython
from libc.stdint cimport INT32_MAX
from libc.string cimport memset


cdef enum:
    PREFETCH_DISTANCE = 16


@cython.final
cdef class SlotIndex:
    def __cinit__(self):
        self.keys = Buffer()
        self.reserve(32)

    cdef uint32_t add(self, uint32_t key) except 0 nogil:
        """Number a key that has no number yet."""
        if self.count == INT32_MAX:
            raise MemoryError
        if 2 * self.count * sizeof(Bucket) >= self.buckets.size:
            with gil:
                self.reserve(2 * self.count)
        self.keys.append(&key, sizeof(key))
        self.count += 1
        insert(buckets_in(self.buckets), key, self.count)
        return self.count

    cdef int reserve(self, size_t keys) except -1:
        """Have two buckets for each of so many keys."""
        cdef size_t at, size = sizeof(Bucket) << (2 * keys - 1).bit_length()
        if self.buckets is not None and size <= self.buckets.size:
            return 0
        cdef const uint32_t* known = <uint32_t*>self.keys.data
        cdef Buffer memory = Buffer()
        cdef Buckets buckets
        with nogil:
            memset(memory.extend(size), 0, size)
            buckets = buckets_in(memory)
            for at in range(self.count):  # the earliest, and so commonest, get their own buckets
                if at + PREFETCH_DISTANCE < self.count:
                    prefetch(
                        <void*>(buckets.first + home_of(buckets, known[at + PREFETCH_DISTANCE]))
                    )
                insert(buckets, known[at], at + 1)
        self.buckets = memory
        return 0


cdef inline void insert(Buckets buckets, uint32_t key, uint32_t number) noexcept nogil:
    cdef size_t at = home_of(buckets, key)
    while buckets.first[at]:
        at = (at + 1) & buckets.mask
    buckets.first[at] = <uint64_t>number << 32 | key
