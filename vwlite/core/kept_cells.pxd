# The cells of --with_columns travel with a row, after its tag. Each is a NUL, which no tag holds,
# then its Spelling, and then its text.

from libc.stdint cimport uint8_t

from vwlite.core.batch cimport Batch, Row
from vwlite.core.bytes cimport find_byte


cdef enum Spelling:
    QUOTED = 1  # JSON writes it as a string
    BARE = 2  # it is JSON as it stands, such as a number


cdef inline size_t up_to_next_cell(const uint8_t* text, size_t size) noexcept nogil:
    return find_byte(text, 0, size, 0)


cdef inline size_t own_tag_size(Batch batch, const Row* row) noexcept nogil:
    return up_to_next_cell(batch.tags.data + row.tag_start, row.tag_size)
