from libc.stdint cimport uint8_t, uint64_t

from vwlite.core.predictions cimport Predictions
from vwlite.metrics.histogram cimport Histogram


cdef struct Sums:  # all but the first are weighted
    uint64_t examples
    double weight
    double loss
    double log_loss  # of classes
    double squared_error
    double absolute_error
    double above  # the labels that are above their predictions
    double offset  # of the labels from the pivot
    double squared_offset


cdef struct Summed:  # a row that the sums cover
    size_t row
    double weight
    float label
    float score


cdef class Counts:
    cdef readonly Sums sums
    cdef readonly bint detailed  # else it keeps only enough to compare the loss with a constant's
    cdef uint8_t role  # of the rows that are summed

    cdef unsigned watched_roles  # a bit for each role whose rows are checked for clipping
    cdef readonly uint64_t watched_rows
    cdef readonly uint64_t changed_classes  # rows in which a tie at a limit picked another class
    cdef readonly Histogram overshoots  # each clipped score, less the limit that it passed
    cdef float min_prediction, max_prediction  # NaN if not given

    cdef int add_some(self, Predictions predictions, size_t start, size_t stop) except -1 nogil
    cdef int count(
        self, Predictions predictions, const Summed* rows, size_t count
    ) except -1 nogil
    cdef int count_clipped(self, Predictions predictions, size_t row) except -1 nogil
