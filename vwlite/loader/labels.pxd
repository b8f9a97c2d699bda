from libc.stdint cimport uint64_t

from vwlite.core.batch cimport Fault, Row


cdef class LabelChecker:
    # One class can be spelt in two ways, as -1 and 0 or as 0 and K, but a run may use only one.
    cdef readonly bint has_spelling
    cdef readonly float spelling
    cdef readonly bint zero_is_negative
    cdef readonly uint64_t classless  # labels that mean "no class", whose rows become unlabelled

    cdef Fault check(self, Row* row) noexcept nogil
