from libc.stdint cimport uint8_t, uint16_t

from vwlite.core.buffer cimport Buffer


cdef enum:
    GROUPS = 256


cdef class RowInteractions:
    cdef object plan
    cdef uint8_t only_wild[GROUPS]  # the groups that a wildcard covers and no pattern names
    cdef uint8_t stand_ins[GROUPS]  # those of the last row, in ascending order
    cdef int stand_in_count
    cdef Buffer generic  # the plan's list for them, or None if they pass the limit
    cdef Buffer entries  # uint16: the same with the row's own groups

    cdef bint list_for(self, const uint16_t* groups, int count) except -1 nogil
