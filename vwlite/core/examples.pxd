from libc.stdint cimport uint32_t

from vwlite.core.batch cimport Batch, Fault
from vwlite.core.buffer cimport Buffer


cdef struct Extent:
    uint32_t start
    uint32_t count
    uint32_t reported  # the count that VW shows, which includes --ignore_linear's features
    Fault oversized  # the limit that the row passes, if any; it is then left empty


cdef class Examples:
    cdef readonly Batch batch
    cdef Batch encoded  # the batch whose features are expanded, which is that one unless encoded
    cdef readonly size_t start, stop
    cdef Buffer extents
    cdef const uint32_t* hashes  # like the values, the batch's own unless they had to be expanded
    cdef const float* values
    cdef Buffer expanded_hashes, expanded_values
    # For a task that scores actions, a row's features are those of its actions, end to end.
    cdef Examples actions  # with a row for each
    cdef Buffer first_actions  # uint32 for each row, and for one more

    cdef inline int check_rows(self, size_t start, size_t stop) except -1:
        if not self.start <= start <= stop <= self.stop:
            raise IndexError(start, stop)

    cdef inline size_t feature_count(self) noexcept nogil:
        if self.start == self.stop:
            return 0
        cdef const Extent* last = self.extent(self.stop - 1)
        return last.start + last.count

    cdef inline Extent* extent(self, size_t row) noexcept nogil:
        return <Extent*>self.extents.data + (row - self.start)

    cdef inline size_t first_action(self, size_t row) noexcept nogil:
        return (<uint32_t*>self.first_actions.data)[row - self.start]

    cdef inline size_t action_count(self, size_t row) noexcept nogil:
        return self.first_action(row + 1) - self.first_action(row)
