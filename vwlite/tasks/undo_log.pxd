from libc.string cimport memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.rules.example cimport Example
from vwlite.rules.rule cimport Rule


cdef class UndoLog:
    cdef Rule rule
    cdef size_t bytes_per_feature
    cdef Buffer cells, scalars
    cdef size_t open_batch_size
    cdef size_t whole_table  # its bytes, where copying it was quicker than copying cell by cell

    cdef int record_classes(self, const Example* example) except -1 nogil
    cdef void undo(self, const Example* example) noexcept nogil

    cdef inline int record(self, const Example* example) except -1 nogil:
        self.open_batch_size = self.rule.open_batch.size
        if self.scalars.size:
            memcpy(self.scalars.data, self.rule.scalars.data, self.scalars.size)
        return self.record_classes(example) if example.across_outputs else 0
