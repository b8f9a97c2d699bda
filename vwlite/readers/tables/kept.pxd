from vwlite.core.buffer cimport Buffer
from vwlite.core.cell_view cimport CellView
from vwlite.readers.tables.displayed cimport DecimalMark


cdef struct Column:
    CellView view
    DecimalMark mark
    bint holds_truths
    size_t run_end  # past the last of the columns that follow this one in the input too
    size_t spelling_end  # likewise, while they also have its spelling


cdef class KeptCells:
    cdef list cells  # which own the views
    cdef Buffer columns
    cdef Buffer spellings  # BARE for a column of numbers or truth values
    cdef size_t count

    cdef int append(self, size_t row, Buffer out) except -1 nogil
    cdef inline bint append_run(
        self, size_t first, size_t stop, size_t row, Buffer out
    ) except -1 nogil

    cdef inline Column* column(self, size_t at) noexcept nogil:
        return <Column*>self.columns.data + at
