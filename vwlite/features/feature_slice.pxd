from libc.stdint cimport uint32_t

from vwlite.core.lanes cimport LANES, load, load_words, store, store_words


cdef enum:
    MAX_ORDER = 16


# Features that lie side by side.
cdef struct FeatureSlice:
    uint32_t* hashes
    float* values
    size_t count


cdef inline void append_slice(
    FeatureSlice* out, const uint32_t* hashes, const float* values, size_t count
) noexcept nogil:
    """Copy features in whole vectors, which touches memory a little past both ends."""
    cdef size_t at = 0
    while at < count:
        store_words(out.hashes + out.count + at, load_words(hashes + at))
        store(out.values + out.count + at, load(values + at))
        at += LANES
    out.count += count
