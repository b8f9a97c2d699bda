from vwlite.core.buffer cimport Buffer
from vwlite.readers.tables.displayed cimport DecimalMark


cdef class KeptCells:
    cdef list cells  # which own the views
    cdef Buffer views, are_numbers
    cdef size_t count
    cdef DecimalMark mark

    cdef int append(self, size_t row, Buffer out) except -1 nogil
