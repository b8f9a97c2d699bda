from libc.stdint cimport uint32_t, uint64_t


cdef extern from "bytes.h" nogil:
    # Return types that force a function to be inlined.
    ctypedef void inlined_void "ALWAYS_INLINE void"
    ctypedef bint inlined_bint "ALWAYS_INLINE int"
    ctypedef uint32_t inlined_uint32 "ALWAYS_INLINE uint32_t"

    uint32_t load_u32(const void* at)
    uint64_t load_u64(const void* at)
    uint32_t rotate_left(uint32_t word, int by)
    int trailing_zeros(uint64_t word)
    int count_ones(uint64_t word)
    bint unlikely(bint condition)  # Cython's own macro
    void prefetch(const void* at)
    void prefetch_output(const void* end)
