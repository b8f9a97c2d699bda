from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.cell_view cimport Text


cdef class Vocabulary:
    cdef Buffer text
    cdef Buffer ends  # uint32, after a leading 0
    cdef Buffer buckets  # uint32: a word's number, or 0
    cdef uint32_t mask
    cdef uint64_t multiplier  # of the hash

    cdef uint32_t* bucket_for(self, const uint8_t* word, uint32_t size) noexcept nogil
    cdef uint32_t find_or_take(self, uint32_t size) except 0 nogil
    cdef int fill_buckets(self) except -1 nogil
    cdef void clear(self) noexcept nogil

    cdef inline size_t count(self) noexcept nogil:
        return self.ends.size // sizeof(uint32_t) - 1

    cdef inline Text word(self, uint32_t number) noexcept nogil:
        cdef const uint32_t* ends = <uint32_t*>self.ends.data + number
        return Text(self.text.data + ends[-1], ends[0] - ends[-1])

    cdef inline uint32_t take(self, uint32_t size) except 0 nogil:
        """Number a word that has been put in the spare room of `text`. It gets no bucket yet."""
        self.text.size += size
        (<uint32_t*>self.ends.extend(sizeof(uint32_t)))[0] = self.text.size
        return self.count()
