# Both functions work on whole vectors, so `scores` and `out` must lie in Buffers.

from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer


cdef enum ScoreScale:
    LOGITS  # of a softmax
    LOG_ODDS  # of each class against the rest
    MEAN_LABELS  # from -1 to 1, likewise


cdef void put_probabilities(
    float* out, const float* scores, size_t count, ScoreScale scale, float top
) noexcept nogil
cdef uint32_t* rank(
    const float* scores, size_t count, size_t wanted, Buffer scratch
) except NULL nogil
