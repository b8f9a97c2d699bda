from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport SECOND_LABEL, Batch, Fault, Row
from vwlite.readers.tokens.vocabulary cimport Vocabulary


cdef enum:
    SHARED = 7  # the role of a shared line's row, until it has joined its example


cdef struct Word:
    const uint8_t* start  # it lies in a Buffer
    size_t size


cdef class LabelReader:
    cdef bint reads_one_line  # of an example that has several; it then fills in only the Row
    cdef bint keeps_names
    cdef uint32_t least, greatest  # class
    cdef Vocabulary names

    cdef Fault read(self, Word* text, Batch batch, Row* row) except? SECOND_LABEL nogil
    cdef Fault read_cell(self, Word* text, Batch batch, Row* row) except? SECOND_LABEL nogil
    cdef Fault add(self, Word* word, Batch batch, Row* row) except? SECOND_LABEL nogil
    cdef Fault close(self, Batch batch, Row* row) except? SECOND_LABEL nogil
    cdef bint read_class(self, Word word, uint32_t* found) noexcept nogil


cdef bint has_repeats(Batch batch, size_t first) except -1 nogil
