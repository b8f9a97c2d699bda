from libc.stdint cimport uint64_t

from vwlite.core.batch cimport Batch, Fault, Row


cdef class Joiner:
    cdef bint has_costs, keeps_names

    cdef Row* join(
        self, Batch out, uint64_t line, Batch context, const Row* shared, Batch lines,
        const Row* actions, size_t count,
    ) except NULL nogil
    cdef const Row* add_logged_label(
        self, Batch out, Row* row, const Row* actions, size_t count, Fault* fault
    ) except? NULL nogil
    cdef const Row* add_costs(
        self, Batch out, Row* row, const Row* actions, size_t count, Fault* fault
    ) except? NULL nogil
