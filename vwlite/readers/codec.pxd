from vwlite.core.batch cimport Batch, Row
from vwlite.core.buffer cimport Buffer


cdef int encode_row(Batch batch, const Row* row, const Row* previous, Buffer out) except -1 nogil
