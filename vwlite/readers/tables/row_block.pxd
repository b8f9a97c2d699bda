from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.batch cimport Batch
from vwlite.core.buffer cimport Buffer
from vwlite.core.cell_view cimport CellView
from vwlite.readers.tokens.numbers cimport Reading
from vwlite.readers.tables.dates cimport DateOrder, Instant
from vwlite.readers.tables.displayed cimport DecimalMark
from vwlite.readers.tables.fields cimport Fields


cdef enum:
    BLOCK_ROWS = 64  # each has a bit in a word, and their features stay in the processor's cache


cdef class RowBlock:
    cdef Fields fields
    cdef Buffer views  # a CellView for each field
    cdef Buffer hashes, values  # row by row; a value is 0 if there is no feature
    cdef Buffer names  # of one field's features, end to end
    cdef DecimalMark mark
    cdef DateOrder order
    cdef Instant instants[BLOCK_ROWS]  # of the date column at hand; an hour of -1 marks a gap
    cdef uint32_t faulty[BLOCK_ROWS]  # the position, from 1, of a row's first bad cell
    cdef bint has_gaps[BLOCK_ROWS]  # whether some field gives the row no feature
    cdef size_t missing  # cells, over all the rows so far

    cdef int read(self, size_t first, size_t count, Batch batch) except -1 nogil
    cdef inline void prefetch_share(
        self, size_t field, size_t first, size_t count, Batch batch
    ) noexcept nogil
    cdef void read_numbers(
        self, size_t field, size_t first, size_t count, uint32_t* hashes, float* values
    ) noexcept nogil
    cdef int hash_categories(
        self, size_t field, size_t first, size_t count, uint32_t* hashes, float* values
    ) except -1 nogil
    cdef inline Reading take_number(self, size_t field, size_t row, float* value) noexcept nogil
    cdef Reading take_date(self, size_t field, size_t row, float* days) noexcept nogil
    cdef inline Reading counted(self, Reading reading, size_t field, size_t row) noexcept nogil
    cdef int format_name(self, size_t field, size_t row) except -1 nogil
    cdef int format_names(
        self, size_t field, size_t first, uint64_t rows, uint32_t* ends
    ) except -1 nogil
    cdef int add_features(self, size_t row, size_t start, size_t stop, Batch batch) except -1 nogil

    cdef inline CellView view(self, size_t field) noexcept nogil:
        return (<CellView*>self.views.data)[field]

    cdef inline size_t place(self, size_t row, size_t field) noexcept nogil:
        """Return where a feature is in `hashes` and `values`. Any vector fits a row's padding."""
        return row % BLOCK_ROWS * (self.fields.count + 15 & ~15) + field

    cdef inline bint has_feature(self, size_t row, size_t field) noexcept nogil:
        return (<float*>self.values.data)[self.place(row, field)] != 0
