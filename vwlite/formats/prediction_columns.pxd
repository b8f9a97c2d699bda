from libc.stdint cimport uint32_t

from vwlite.core.predictions cimport Predictions
from vwlite.formats.tables.rows cimport Rows
from vwlite.tasks.class_scores cimport ClassScores, ScoreScale


cdef class PredictionColumns:
    cdef readonly tuple headings
    cdef readonly str measure  # what `expected` gives
    cdef size_t kept_count, width, known_classes, top_count
    cdef bint keeps_tag
    cdef Rows names  # of the classes, a row for each
    cdef ScoreScale scale

    cdef float expected_of(
        self, Predictions predictions, size_t row, size_t output, ClassScores classes
    ) except? -1 nogil
    cdef int add_own(
        self, Rows rows, Predictions predictions, size_t row, ClassScores classes
    ) except -1 nogil
    cdef int add_kept(self, Rows rows, Predictions predictions, size_t row) except -1 nogil

    cdef inline int add_name(self, Rows rows, uint32_t number) except -1 nogil:
        return rows.add(self.names.cell(number, 0)[0])


cdef float probability_of(float score, bint is_logistic) noexcept nogil
