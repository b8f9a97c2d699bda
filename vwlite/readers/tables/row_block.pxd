from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.readers.tables.cells cimport CellView
from vwlite.readers.tables.fields cimport Fields


cdef enum:
    BLOCK_ROWS = 64  # rows, whose features stay in the processor's cache until they are laid out


cdef struct Feature:
    uint32_t hash
    float value  # 0 if there is none


cdef class RowBlock:
    cdef Fields fields
    cdef Buffer views  # a CellView for each field
    cdef Buffer features  # row by row
    cdef Buffer names  # of one field's features, end to end
    cdef uint32_t starts[2 * BLOCK_ROWS]  # of those, with room for a vector past the last
    cdef bint decimal_comma
    cdef uint32_t faulty[BLOCK_ROWS]  # the position, from 1, of a row's first bad cell
    cdef size_t missing  # cells, over all the rows so far

    cdef int read(self, size_t first, size_t count) except -1 nogil
    cdef int format_name(self, size_t field, size_t row) except -1 nogil
    cdef inline bint take_number(self, size_t field, CellView view, size_t row,
                                 float* value) noexcept nogil
    cdef void read_numbers(self, size_t field, size_t first, size_t count) noexcept nogil
    cdef int hash_categories(self, size_t field, size_t first, size_t count) except -1 nogil
    cdef int format_names(self, size_t field, size_t first, size_t count) except -1 nogil

    cdef inline CellView view(self, size_t field) noexcept nogil:
        return (<CellView*>self.views.data)[field]

    cdef inline Feature* features_of(self, size_t row) noexcept nogil:
        return <Feature*>self.features.data + row % BLOCK_ROWS * self.fields.count
