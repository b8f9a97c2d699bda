"""A hash table that numbers 32-bit keys 1, 2, 3, ... in the order in which they are added.

Its hash multiplies by the golden ratio, which spreads consecutive keys best. Keys can be chosen to
collide under any known multiplier, so it draws a random one as soon as a cluster of full buckets
grows long. No search is therefore longer than two stretches, and the numbers stay the same.
"""

cimport cython
from libc.stdint cimport INT32_MAX
from libc.string cimport memset

import os


cdef enum:
    PREFETCH_DISTANCE = 16
    STRETCH = 128  # aligned buckets, which chance all but never fills in a half-empty table

cdef uint32_t GOLDEN_RATIO = 0x9e3779b9u


@cython.final
cdef class SlotIndex:
    def __cinit__(self):
        self.keys = Buffer()
        self.rebuild(64, GOLDEN_RATIO)

    cdef uint32_t add(self, uint32_t key) except 0 nogil:
        """Number a key that has no number yet."""
        if self.count == INT32_MAX:
            raise MemoryError
        if 2 * self.count > buckets_in(self.buckets).mask:
            with gil:
                self.reserve(2 * self.count)
        self.keys.append(&key, sizeof(key))
        self.count += 1
        if not insert(buckets_in(self.buckets), key, self.count):
            with gil:
                self.rebuild(<size_t>buckets_in(self.buckets).mask + 1, random_multiplier())
        return self.count

    cdef int reserve(self, size_t keys) except -1:
        """Have two buckets for each of so many keys."""
        cdef size_t bucket_count = <size_t>1 << <int>(2 * keys - 1).bit_length()
        if bucket_count - 1 > buckets_in(self.buckets).mask:
            self.rebuild(bucket_count, buckets_in(self.buckets).multiplier)
        return 0

    cdef int rebuild(self, size_t bucket_count, uint32_t multiplier) except -1:
        """Put the keys in new buckets, under this multiplier if it spreads them."""
        cdef Buffer memory = Buffer()
        cdef uint64_t* words = <uint64_t*>memory.extend((bucket_count + 1) * sizeof(Bucket))
        cdef bint spread = False
        while not spread:
            with nogil:
                memset(words, 0, bucket_count * sizeof(Bucket))
                words[bucket_count] = multiplier
                spread = insert_all(buckets_in(memory), <uint32_t*>self.keys.data, self.count)
            if not spread:
                multiplier = random_multiplier()
        self.buckets = memory
        return 0


cdef uint32_t random_multiplier() except 0:
    return int.from_bytes(os.urandom(4), "little") | 1


cdef bint insert_all(Buckets buckets, const uint32_t* keys, size_t count) noexcept nogil:
    """Insert the keys in order, so that the earliest, and so commonest, get their own buckets.
    Stop and return False if they fill a stretch."""
    cdef size_t at
    for at in range(count):
        if at + PREFETCH_DISTANCE < count:
            prefetch(<void*>(buckets.first + home_of(buckets, keys[at + PREFETCH_DISTANCE])))
        if not insert(buckets, keys[at], at + 1):
            return False
    return True


cdef inline bint insert(Buckets buckets, uint32_t key, uint32_t number) noexcept nogil:
    """Insert the key, and return whether its stretch still has an empty bucket."""
    cdef size_t step, at = home_of(buckets, key)
    while buckets.first[at]:
        at = (at + 1) & buckets.mask
    buckets.first[at] = <uint64_t>number << 32 | key
    # One test of three neighbours nearly always settles it, so the branch is well predicted.
    if (buckets.first[at ^ 1] == 0) | (buckets.first[at ^ 2] == 0) | (buckets.first[at ^ 3] == 0):
        return True
    for step in range(4, STRETCH):  # a table smaller than a stretch has an empty bucket sooner
        if not buckets.first[at ^ step]:
            return True
    return False
