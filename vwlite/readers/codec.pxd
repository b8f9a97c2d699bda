from libc.stdint cimport uint32_t

from vwlite.core.batch cimport Batch, Row
from vwlite.core.buffer cimport Buffer


cdef int encode_row(
    Batch batch, const uint32_t* hashes, const Row* row, const Row* previous, Buffer out
) except -1 nogil
