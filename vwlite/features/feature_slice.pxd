from libc.stdint cimport uint32_t


cdef enum:
    MAX_ORDER = 16


# Features that lie side by side.
cdef struct FeatureSlice:
    uint32_t* hashes
    float* values
    size_t count
