from libc.stdint cimport uint8_t

from vwlite.core.buffer cimport Buffer
from vwlite.readers.tokens.vocabulary cimport Vocabulary


cdef enum:
    NO_COLUMN = -1
    ZERO_KEY = -3  # where it shows that the keys count from 0, and the columns from 1


cdef class KeyList(Vocabulary):
    cdef Buffer positions  # int, of each word's column


cdef class Keys:
    cdef readonly list header
    cdef dict by_name, by_key
    cdef object on_unknown
    cdef KeyList listed
    cdef size_t misses  # of `listed`, since it was made

    cdef int position_of(self, key) except -2
    cdef int look_up(self, const uint8_t* key, size_t size) except -2
