from libc.stdint cimport uint32_t

from vwlite.core.batch cimport Fault, Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.examples cimport Examples
from vwlite.core.slot_index cimport SlotIndex
from vwlite.tasks.task cimport Task


cdef struct Entry:
    uint32_t row
    float value


cdef struct Target:
    float label  # under --oaa, the label's position
    float weight
    float base


cdef class Columns:
    cdef readonly size_t row_count  # of those with something to teach
    cdef readonly size_t entry_count, held_out_count
    cdef readonly double total_weight

    cdef Task task  # whose range of labels they widen
    cdef Buffer targets
    cdef readonly Buffer slots  # uint32, ascending; under --oaa, the first class's
    cdef Buffer starts  # size_t: where each column's entries begin, then where the last one's end
    cdef Buffer entries

    cdef uint32_t first_label
    cdef SlotIndex index
    cdef Buffer cursors  # in the order of `index`
    cdef size_t filled_rows
    cdef volatile bint abandoned

    cdef Fault find_fault(self, Examples examples, size_t row) noexcept nogil
    cdef int add_target(self, const Row* row) except -1 nogil
    cdef int count_entries(self, Examples examples, size_t row) except -1 nogil
    cdef void place_entries(self, Examples examples, size_t row) noexcept nogil
    cdef int give_up(self) except -1 nogil

    cdef inline int check_wanted(self) except -1 nogil:
        """Every long loop calls this, so that a signal need not wait for the round to end."""
        return self.give_up() if self.abandoned else 0

    cdef inline size_t size(self) noexcept nogil:
        return self.index.count

    cdef inline const Target* target(self, size_t row) noexcept nogil:
        return <Target*>self.targets.data + row

    cdef inline const Entry* start_of(self, size_t column) noexcept nogil:
        """Return a column's first entry, which is also the end of the column before."""
        return <Entry*>self.entries.data + (<size_t*>self.starts.data)[column]
