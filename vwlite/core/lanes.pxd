# Vectors of eight numbers. Declaring them as scalars gives them Cython's arithmetic operators;
# both operands must be vectors, so a scalar goes through `splat`.

from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef enum:
    LANES = 8


cdef extern from "lanes.h" nogil:
    ctypedef float Lanes "lanes_t"
    ctypedef Lanes inlined_lanes "ALWAYS_INLINE lanes_t"
    ctypedef uint32_t Words "words_t"
    ctypedef int32_t Mask "mask_t"

    Lanes splat(float x)
    Words splat_word(uint32_t x)
    Lanes load(const float* at)
    Words load_words(const void* at)
    void store(float* at, Lanes x)
    void store_words(void* at, Words x)
    void copy_vectors(void* target, const void* source, int count)

    Mask first_lanes(int count)
    Mask greater(Lanes a, Lanes b)
    Mask equal(Words a, Words b)
    Lanes choose(Mask mask, Lanes if_set, Lanes otherwise)  # by each lane's top bit
    Words choose_words(Mask mask, Words if_set, Words otherwise)
    Lanes where(Mask mask, Lanes if_set)  # and 0 elsewhere
    Words where_words(Mask mask, Words if_set)
    Words as_words(Lanes x)  # the same bits
    Mask mask_of(uint32_t bits)  # the reverse of `lane_bits`

    Lanes larger(Lanes a, Lanes b)  # b if either is NaN
    Lanes smaller(Lanes a, Lanes b)  # likewise
    Lanes absolute(Lanes x)
    Lanes times_sign(Lanes x, Lanes of)
    Lanes root(Lanes x)
    Lanes power(Lanes x, float exponent)

    float sum_lanes(Lanes x)  # always in the same order
    uint32_t lane_bits(Mask mask)  # bit k is lane k's top bit
    bint any_set(Mask mask)
    bint any_nan(Lanes x)

    # The first field, or first four fields, of eight cells. If two lanes name one cell, the lower
    # lane is the one stored.
    Lanes load_field(const float* table, const size_t* offsets)
    void load_fields(const float* table, const size_t* offsets, Lanes* fields)
    void claim_fields(float* table, const size_t* offsets, Lanes* fields)  # leaves each weight NaN
    void store_fields(float* table, const size_t* offsets, const Lanes* fields)
    Lanes load_first_fields(const float* cells, int stride)  # of adjacent cells of 1, 4 or 8 floats
    # The four halves of two adjacent entries at each offset. Each entry is read whole.
    void load_entries(const volatile uint64_t* table, const uint32_t* offsets, Words* halves)
