# The cells of --with_columns travel with a row, after its tag and a NUL, which no tag holds. First
# comes the Spelling of each, and then the text of each, ended by a NUL. The texts lie together so
# that they can be copied all at once, from CSV and to CSV.
#
# An event has the tags of its actions there instead, each after a NUL and a QUOTED.

from libc.stdint cimport uint8_t

from vwlite.core.batch cimport Batch, Row
from vwlite.core.bytes cimport find_byte


cdef enum Spelling:
    QUOTED = 1  # JSON writes it as a string
    BARE = 2  # it is JSON as it stands, such as a number


cdef struct Kept:
    const uint8_t* spellings
    const uint8_t* text
    size_t size  # of the texts with their NULs, or 0 for a line that never became cells


cdef inline size_t up_to_next_cell(const uint8_t* text, size_t size) noexcept nogil:
    return find_byte(text, 0, size, 0)


cdef inline size_t own_tag_size(Batch batch, const Row* row) noexcept nogil:
    return up_to_next_cell(batch.tags.data + row.tag_start, row.tag_size)


cdef inline Kept kept_after_tag(const uint8_t* tag, size_t size, size_t count) noexcept nogil:
    """Find a row's `count` cells, given the size of its tag with them."""
    cdef size_t first = up_to_next_cell(tag, size) + 1 + count
    if first >= size or tag[size - 1]:
        return Kept(tag, tag, 0)
    return Kept(tag + first - count, tag + first, size - first)
