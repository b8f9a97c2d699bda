from libc.stdint cimport uint64_t

from vwlite.core.batch cimport Batch, Fault, Row


cdef class LabelChecker:
    # One class can be spelt in two ways, as -1 and 0 or as 0 and K, but a run may use only one.
    cdef readonly bint has_spelling
    cdef readonly float spelling
    cdef readonly bint zero_is_negative
    cdef readonly uint64_t classless  # labels that mean "no class", whose rows become unlabelled
    cdef readonly uint64_t odd_id_line  # the first whose action has an id unlike its position

    cdef Fault check(self, Batch batch, Row* row) noexcept nogil
