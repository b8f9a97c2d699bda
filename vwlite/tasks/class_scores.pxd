from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Predictions


cdef enum ScoreScale:
    UNSHARED  # the classes do not share one probability, so they are only ranked
    LOGITS  # of a softmax
    LOG_ODDS  # of each class against the rest
    MEAN_LABELS  # from -1 to 1, likewise


cdef class ClassScores:
    cdef Predictions predictions
    cdef ScoreScale scale
    cdef size_t known  # classes; those after them have no probability and no rank
    cdef size_t wanted  # of the best classes
    cdef size_t block_rows  # one for each lane; the modules that ask may have been built for fewer
    cdef size_t start, stop  # of the block at hand
    cdef size_t last_row
    cdef Buffer vectors, scratch
    cdef float* probabilities  # a vector for each class
    cdef uint32_t* best  # a vector for each rank

    cdef int read_block(self, size_t start) except -1 nogil

    cdef inline int move_to(self, size_t row) except -1 nogil:
        return 0 if self.start <= row < self.stop else self.read_block(row)

    cdef inline float probability(self, size_t row, size_t position) noexcept nogil:
        return self.probabilities[position * self.block_rows + row - self.start]

    cdef inline uint32_t ranked(self, size_t row, size_t rank) noexcept nogil:
        """Return the position of a class. The first of equals is ahead."""
        return self.best[rank * self.block_rows + row - self.start]
