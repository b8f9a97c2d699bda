from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.slot_index cimport SlotIndex
from vwlite.inspection.tracer cimport Tracer


cdef class SlotNames:
    cdef Tracer tracer
    cdef uint32_t key_mask  # of a feature's hash
    cdef SlotIndex index
    cdef Buffer names  # end to end, in the index's order
    cdef Buffer ends  # size_t, after a first 0

    cdef bint put_name(self, uint32_t slot, Buffer out) except -1 nogil
