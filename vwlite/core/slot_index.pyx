"""A hash table that numbers 32-bit keys 1, 2, 3, ... in the order in which they are added."""

cimport cython
from libc.stdint cimport UINT32_MAX
from libc.stdlib cimport calloc, free


@cython.final
cdef class SlotIndex:
    def __cinit__(self):
        self.keys = Buffer()
        self.rebuild(6)

    def __dealloc__(self):
        free(self.buckets)

    cdef uint32_t add(self, uint32_t key) except 0 nogil:
        """Number a key that has no number yet."""
        if self.count == UINT32_MAX:
            raise MemoryError
        if 2 * self.count >= <size_t>1 << self.bits:
            self.rebuild(self.bits + 1)
        self.keys.append(&key, sizeof(key))
        self.count += 1
        self.bucket_for(key)[0] = Bucket(key, self.count)
        return self.count

    cdef int rebuild(self, int bits) except -1 nogil:
        cdef Bucket* buckets = <Bucket*>calloc(<size_t>1 << bits, sizeof(Bucket))
        cdef const uint32_t* keys = <uint32_t*>self.keys.data
        cdef size_t at
        if buckets == NULL:
            raise MemoryError
        free(self.buckets)
        self.buckets, self.bits = buckets, bits
        for at in range(self.count):
            self.bucket_for(keys[at])[0] = Bucket(keys[at], at + 1)
        return 0
