from libc.stdint cimport uint32_t

from vwlite.core.batch cimport Batch
from vwlite.core.buffer cimport Buffer


cdef enum:
    CONSTANT_ID = 0x7fffffff


cdef class Lineage:
    cdef Batch batch
    cdef Buffer originals  # uint32: 0, 1, 2, ..., the ids of the batch's own features
    cdef Buffer in_namespace  # a byte for each of those: whether its name begins with one
    cdef Buffer namespaces  # uint32 for each of those
    cdef Buffer joins

    cdef uint32_t join(self, uint32_t left, uint32_t right, char mark) except? 0 nogil
    cdef uint32_t source_key(self, uint32_t feature) noexcept nogil
    cdef list sources(self, uint32_t feature)
    cdef int spell(self, uint32_t feature, Buffer out) except -1 nogil
    cdef int spell_original(self, uint32_t feature, bint bare, Buffer out) except -1 nogil
