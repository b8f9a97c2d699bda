from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.cell_view cimport Text
from vwlite.formats.tables.dictionary cimport Dictionary
from vwlite.formats.tables.rows cimport Rows
from vwlite.readers.tokens.vocabulary cimport Vocabulary


cpdef enum PhysicalType:
    BOOLEAN = 0
    INT64 = 2
    FLOAT = 4
    DOUBLE = 5
    BYTE_ARRAY = 6


cdef class ColumnChunk:
    cdef str name
    cdef Buffer encoded_name
    cdef PhysicalType kind
    cdef Buffer present  # a bit for each row, which says whether it has a value
    cdef Buffer values  # in the PLAIN encoding, though strings are keys until `encode`
    cdef Buffer indices  # empty, unless `encode` has left only the distinct values
    cdef Vocabulary long_texts
    cdef size_t long_size  # of those in the PLAIN encoding, with their repeats
    cdef size_t row_count, value_count
    cdef size_t plain_groups  # still to be written before a dictionary is tried

    cdef void clear(self) noexcept nogil
    cdef int encode(self, Dictionary dictionary, Buffer scratch) except -1 nogil
    cdef int add_cells(self, Rows rows, size_t place, size_t first, size_t count) except -1 nogil
    cdef int add_floats(self, Rows rows, size_t place, size_t first, size_t count) except -1 nogil
    cdef int add_kept(self, Rows rows, const uint32_t* starts, size_t count) except -1 nogil
    cdef int add_truths(
        self, const uint8_t* text, const uint32_t* starts, size_t count
    ) except -1 nogil
    cdef uint64_t value_of(self, Text text) except? 1 nogil
    cdef double double_of(self, Text text) except? -1 nogil
    cdef int add_present(self, uint64_t present, size_t count) except -1 nogil


cdef class RowGroup:
    cdef tuple chunks
    cdef Buffer borrowed  # the chunks again, for use without the GIL
    cdef size_t row_count  # some chunks have more if `add` has failed, but those are not written
    cdef Buffer scratch

    cdef inline void* chunk(self, size_t column) noexcept nogil:
        return (<void**>self.borrowed.data)[column]
