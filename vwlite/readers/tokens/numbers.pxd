# Decimal text to float32, equal to Python's float32(float(text)).
#
# Everything here reads whole words, so the text must lie in a Buffer and be followed by a byte
# that cannot continue a number.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport strlen, strncasecmp

from vwlite.core.bytes cimport inlined_bint, inlined_uint32, load_u64, trailing_zeros


cdef extern from *:
    """
    static const double POWERS_OF_TEN[] = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    static const uint32_t WHOLE_POWERS_OF_TEN[] = {
        1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    """
    const double* POWERS_OF_TEN  # all that a double holds exactly
    const uint32_t* WHOLE_POWERS_OF_TEN


cdef enum Reading:
    FINITE
    MISSING  # nan
    TOO_LARGE  # inf, or beyond float32
    MALFORMED  # begins as a number does, but is none
    WORD


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"0") < 10


cdef inline inlined_uint32 count_digits(uint64_t word) noexcept nogil:
    """How many of a word's bytes, from the first, are digits."""
    word ^= 0x3030303030303030ull
    # A byte that is now above 9 has its top bit set, or gets it by the addition.
    return trailing_zeros((word | word + 0x7676767676767676ull) & 0x8080808080808080ull) >> 3


cdef inline inlined_uint32 value_of_digits(uint64_t word, uint32_t count) noexcept nogil:
    """The first `count` bytes, 1 to 8, as a number: pairs of digits, pairs of pairs, then both."""
    word = (word & 0x0f0f0f0f0f0f0f0full) << 64 - 8 * count
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ffull
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffffull
    return word * (<uint64_t>10000 << 32 | 1) >> 32


cdef inline inlined_uint32 take_digits(const uint8_t* text, uint64_t* number) noexcept nogil:
    """Append a run of digits to `number`, modulo 2**64, and count them."""
    cdef uint32_t count, total = 0
    while True:
        count = count_digits(load_u64(text + total))
        if count == 0:
            return total
        number[0] = (
            number[0] * WHOLE_POWERS_OF_TEN[count] + value_of_digits(load_u64(text + total), count)
        )
        total += count
        if count < 8:
            return total


cdef inline inlined_bint read_short(const uint8_t* text, size_t size, float* value) noexcept nogil:
    """Up to eight bytes of digits, with at most one point, in a single word and no branch on its
    layout. False if the text is anything else."""
    cdef uint64_t word = load_u64(text)
    cdef uint32_t whole = count_digits(word)
    if whole == size:
        value[0] = <int>value_of_digits(word, whole)
        return True
    cdef uint64_t before_point = (1ull << 8 * (whole & 7)) - 1
    word = word & before_point | word >> 8 & ~before_point
    if text[whole] != c"." or count_digits(word) != size - 1 or size == 1:
        return False
    # Both are exact, and a quotient rounded to float32 is the same by way of a double or not.
    value[0] = <float><int>value_of_digits(word, size - 1) / <float>POWERS_OF_TEN[size - 1 - whole]
    return True


cdef inline Reading read_number(const uint8_t* text, size_t size, float* value) noexcept nogil:
    """Read a whole token."""
    cdef bint negative = text[0] == c"-"
    if size - negative == 1 and is_digit(text[negative]):  # as most labels are
        value[0] = text[negative] - c"0"
    elif not (size - negative - 1 < 8 and read_short(text + negative, size - negative, value)):
        return read_any(text, size, value)
    value[0] *= <float>(1 - 2 * negative)  # a branch could not be predicted
    return FINITE


cdef Reading read_any(const uint8_t* text, size_t size, float* value) noexcept nogil
cdef double read_double(const uint8_t* text, size_t size) noexcept nogil


cdef inline bint spells(const uint8_t* text, const uint8_t* end, const char* word) noexcept nogil:
    """Return whether the text is the word, in any letter case."""
    cdef size_t size = end - text
    return size == strlen(word) and strncasecmp(<const char*>text, word, size) == 0
