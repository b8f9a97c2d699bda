# Vectors that are as wide as the build allows. Declaring them as scalars gives them Cython's
# arithmetic operators; both operands must be vectors, so a scalar goes through `splat`.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport prefetch_output


cdef extern from "wide_lanes.h" nogil:
    enum:
        LANES  # 8 or 16
    const bint HAS_VECTORS

    ctypedef float Lanes "lanes_t"
    ctypedef Lanes inlined_lanes "ALWAYS_INLINE lanes_t"
    ctypedef uint32_t Words "words_t"
    ctypedef Words inlined_words "ALWAYS_INLINE words_t"
    ctypedef int32_t Mask "mask_t"  # a vector or a bit for each lane, so use only &, | and ~
    ctypedef uint64_t ByteMask "byte_mask_t"  # likewise, for each byte

    Lanes splat(float x)
    Words splat_word(uint32_t x)
    Lanes load(const float* at)
    Words load_words(const void* at)
    void store(float* at, Lanes x)
    void store_words(void* at, Words x)
    Words lane_numbers()
    Words as_words(Lanes x)  # the same bits
    Lanes as_lanes(Words x)
    Lanes as_floats(Words x)  # the same numbers, below 2**31

    Mask above(Words a, Words b)  # taken as signed
    Mask greater(Lanes a, Lanes b)
    Mask equal(Words a, Words b)
    Mask is_finite(Lanes x)
    Mask is_zero(Lanes x)
    uint32_t lane_bits(Mask mask)
    bint any_set(Mask mask)
    Lanes choose(Mask mask, Lanes if_set, Lanes otherwise)
    Words choose_words(Mask mask, Words if_set, Words otherwise)
    Lanes where(Mask mask, Lanes if_set)  # and 0 elsewhere
    Words where_words(Mask mask, Words if_set)
    Words previous_lanes(Words x, Words before)  # the first lane gets the last of `before`

    Lanes larger(Lanes a, Lanes b)  # b if either is NaN
    Lanes smaller(Lanes a, Lanes b)  # likewise
    Words least_words(Words a, Words b)  # taken as signed
    Words greatest_words(Words a, Words b)
    Words shift_left(Words x, Words by)  # 0 if by 32 or more
    Words shift_right(Words x, Words by)
    Words bytes_equal(Words x, uint8_t byte)  # 0xff in each such byte
    Words bytes_where_above(Words a, Words b, Words x)  # x's where a's signed byte is above b's
    Words excess_bytes(Words a, Words b)  # each unsigned byte of a less that of b, or else 0
    Words greatest_bytes(Words a, Words b)  # unsigned
    Words four_digits(Words digits)  # the number whose digits are the bytes, first byte highest
    Words look_up_lanes(const void* eight, Words index)  # by the index's low three bits
    Lanes divide_as_doubles(Words x, const Lanes* two)  # x / (two[0] * two[1])

    void load_text(const uint8_t* text, const uint32_t* offsets, Words* four)  # 16 bytes at each
    ByteMask mask_bytes(Words x, uint8_t byte)  # those that equal it
    ByteMask either(ByteMask a, ByteMask b)
    void store_byte_bits(void* bits, ByteMask flags)  # one for each byte

    # One bit for each of 64 bytes that is:
    uint64_t byte_bits(const uint8_t* text, uint8_t byte)  # this one
    # A tab, CR, LF or bar. Any other control byte makes `controls` non-zero.
    uint64_t break_bits(const uint8_t* text, uint64_t* controls)


cdef inline inlined_words splat_byte(uint8_t byte) noexcept nogil:
    return splat_word(0x01010101u * byte)


cdef inline void transpose_lines(
    const void* lines, size_t line_stride, size_t count, uint32_t* vectors, size_t vector_stride
) noexcept nogil:
    """Make a vector of the first words of LANES lines, another of their second words, and so on.
    The count of words is rounded up to four, and the strides are in words."""
    cdef uint32_t[LANES] offsets
    cdef Words[4] words
    store_words(offsets, lane_numbers() * splat_word(line_stride * sizeof(uint32_t)))
    for four in range((count + 3) // 4):
        load_text(<uint8_t*>lines + 4 * four * sizeof(uint32_t), offsets, words)
        for at in range(4):
            store_words(vectors + (4 * four + at) * vector_stride, words[at])


cdef inline uint64_t bits_below(const uint8_t* text, uint8_t limit) noexcept nogil:
    """Return a bit for each of 64 bytes that is below a limit."""
    cdef uint8_t[64] shortfall
    for at in range(<size_t>64 // sizeof(Words)):
        words = load_words(text + at * sizeof(Words))
        store_words(shortfall + at * sizeof(Words), excess_bytes(splat_byte(limit), words))
    return ~byte_bits(shortfall, 0)


cdef inline void copy_replacing(
    uint8_t* out, const uint8_t* text, uint8_t old, uint8_t new
) noexcept nogil:
    """Copy 64 bytes, with one byte for another."""
    for at in range(<size_t>64 // sizeof(Words)):
        words = load_words(text + at * sizeof(Words))
        words ^= bytes_equal(words, old) & splat_byte(old ^ new)
        store_words(out + at * sizeof(Words), words)
        prefetch_output(out + at * sizeof(Words))
