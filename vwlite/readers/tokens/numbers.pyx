"""The numbers that the inlined reader of `numbers.pxd` passes over."""

from libc.math cimport isfinite
from libc.stdio cimport snprintf
from libc.stdlib cimport strtod


cdef extern from "<strings.h>" nogil:
    int strncasecmp(const char* left, const char* right, size_t size)


cdef enum:
    DECIDING_DIGITS = 800  # past these, rounding to a double only asks whether any is non-zero
    FAR_EXPONENT = 1000000000


cdef Reading read_unusual(const uint8_t* text, size_t size, float* value) noexcept nogil:
    cdef const uint8_t* end = text + size
    cdef bint negative = size and text[0] == c"-"
    if size and (negative or text[0] == c"+"):
        text += 1
    if spells(text, end, b"nan", 3):
        return MISSING
    if spells(text, end, b"inf", 3) or spells(text, end, b"infinity", 8):
        return TOO_LARGE
    if text == end or not is_digit(text[text[0] == c"." and text + 1 < end]):
        return WORD

    cdef Decimal decimal
    text = read_mantissa(text, end, &decimal)
    if text < end and text[0] | 0x20 == c"e":
        text = read_exponent(text, end, &decimal)
    if text != end:
        return MALFORMED
    value[0] = rounded(&decimal)
    if negative:
        value[0] = -value[0]
    return FINITE if isfinite(value[0]) else TOO_LARGE


cdef inline bint spells(
    const uint8_t* text, const uint8_t* end, const char* word, int size
) noexcept nogil:
    return end - text == size and strncasecmp(<const char*>text, word, size) == 0


cdef struct Decimal:  # a whole number times a power of ten
    char digits[DECIDING_DIGITS + 32]
    int count
    int64_t exponent
    bint inexact  # a non-zero digit was left off


cdef const uint8_t* read_mantissa(
    const uint8_t* text, const uint8_t* end, Decimal* decimal
) noexcept nogil:
    cdef bint in_fraction = False
    decimal.count, decimal.exponent, decimal.inexact = 0, 0, False
    while text < end and (is_digit(text[0]) or (text[0] == c"." and not in_fraction)):
        if text[0] == c".":
            in_fraction = True
        else:
            decimal.exponent -= in_fraction
            if decimal.count == DECIDING_DIGITS:
                decimal.exponent += 1
                decimal.inexact |= text[0] != c"0"
            elif decimal.count or text[0] != c"0":
                decimal.digits[decimal.count] = text[0]
                decimal.count += 1
        text += 1
    return text


cdef const uint8_t* read_exponent(
    const uint8_t* marker, const uint8_t* end, Decimal* decimal
) noexcept nogil:
    """Gives `marker` back if no exponent follows it."""
    cdef const uint8_t* text = marker + 1
    cdef bint negative = text < end and text[0] == c"-"
    cdef int64_t power = 0
    if text < end and (negative or text[0] == c"+"):
        text += 1
    if text == end or not is_digit(text[0]):
        return marker
    while text < end and is_digit(text[0]):
        power = min(10 * power + (text[0] - c"0"), <int64_t>FAR_EXPONENT)
        text += 1
    decimal.exponent += -power if negative else power
    return text


cdef float rounded(Decimal* decimal) noexcept nogil:
    cdef double near = 0
    cdef int at
    if -22 <= decimal.exponent <= 0 and decimal.count <= 19:
        # Such as Python's 17 digits. `near` is within a few units in a double's last place, which
        # settles the float32 unless it lies that close to a rounding boundary.
        for at in range(decimal.count):
            near = 10 * near + (decimal.digits[at] - c"0")
        near /= POWERS_OF_TEN[-decimal.exponent]
        if <float>(near * (1 - 1e-14)) == <float>(near * (1 + 1e-14)):
            return near
    # With no decimal point in the text, the locale cannot matter to strtod.
    snprintf(
        decimal.digits + decimal.count, 32,
        b"%de%lld", decimal.inexact, <long long>decimal.exponent - 1,
    )
    return strtod(decimal.digits, NULL)
