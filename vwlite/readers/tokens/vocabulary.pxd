from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer


cdef class Vocabulary:
    cdef Buffer text
    cdef Buffer ends  # uint32, after a leading 0
    cdef Buffer buckets  # uint32: a word's number, or 0
    cdef uint32_t mask
    cdef uint64_t multiplier  # of the hash

    cdef uint32_t* bucket_for(self, const uint8_t* word, uint32_t size) noexcept nogil
