from libc.string cimport memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.rules.example cimport Example
from vwlite.rules.rule cimport Rule


cdef class UndoLog:
    cdef Rule rule
    cdef Buffer scalars
    cdef size_t open_batch_size

    cdef void undo(self, const Example* example, size_t outputs) noexcept nogil
    cdef void restore(
        self, size_t place, const Example* example, size_t step, int lane
    ) noexcept nogil

    cdef inline void record(self) noexcept nogil:
        self.open_batch_size = self.rule.open_batch.size
        if self.scalars.size:
            memcpy(self.scalars.data, self.rule.scalars.data, self.scalars.size)

    cdef inline void restore_scalars(self) noexcept nogil:
        self.rule.open_batch.size = self.open_batch_size
        if self.scalars.size:
            memcpy(self.rule.scalars.data, self.scalars.data, self.scalars.size)
