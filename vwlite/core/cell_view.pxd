# The cells of one column of a table, where they lie. Readers and writers of tables share this.

from libc.stdint cimport uint8_t, uint32_t


cdef struct Text:
    const uint8_t* start  # 16 bytes past its end may be read
    uint32_t size  # 0 for a missing value


# Passed by value, so that loops keep it in registers.
cdef struct CellView:
    const uint8_t* content  # text, or doubles
    const uint32_t* bounds  # where a cell starts, then where the next does; NULL for doubles
    size_t stride  # from one row's bounds to the next's
    uint32_t gap  # bytes between cells


cdef inline Text raw_cell(CellView view, size_t row) noexcept nogil:
    cdef const uint32_t* bounds = view.bounds + row * view.stride
    return Text(view.content + bounds[0], bounds[1] - bounds[0] - view.gap)
