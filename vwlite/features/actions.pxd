from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport Batch, Row
from vwlite.core.examples cimport Extent


cdef class Actions:
    cdef Batch stored  # the actions that every row has, or None
    cdef bint keeps_names, has_constant
    cdef bint counts_shared_once, counts_one_copy  # of the features, as VW's summary does
    cdef uint8_t[256] ignored, ngram, skips  # the plan's, by group
    cdef size_t copies  # of a line, or 0
    cdef uint32_t shift, mask, models  # by which a copy's hashes are moved
    cdef uint8_t is_shared[256]  # whether a shared line has had each group
    cdef readonly bint has_merged_features  # which are distinct, but for the copies

    cdef Batch new_rows(self, Batch batch)
    cdef int add_rows(self, Batch batch, size_t index, Extent* extent, Batch out) except -1 nogil
    cdef int add_lines(self, Batch batch, const Row* row, Extent* extent, Batch out) except -1 nogil
    cdef int add_copies(
        self, Batch batch, const Row* row, Extent* extent, Batch out
    ) except -1 nogil

    cdef size_t count_features(self, Batch batch, const Row* line) except? 0 nogil

    cdef inline uint32_t moved(self, uint32_t hash, size_t row) noexcept nogil:
        """Return a feature's hash in the copy that is at some row."""
        return (hash << self.shift & self.mask) + row % self.copies * self.models
