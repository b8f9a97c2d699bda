from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer


cdef class Dictionary:
    cdef Buffer entries  # the distinct keys, in the order in which they first came
    cdef Buffer indices  # each key's place among them, as a uint32_t
    cdef Buffer slots  # a hash table of those places, in which 0 is also an empty slot
    cdef size_t mask  # from a hash to its slot
    cdef uint64_t multiplier  # of the hash

    cdef size_t build(self, Buffer keys) except 0 nogil
    cdef int add_block(self, const uint64_t* keys, size_t count) except -1 nogil
    cdef uint32_t index_of(self, uint64_t key, size_t slot) noexcept nogil
    cdef int put_indices(self, Buffer out) except -1 nogil
