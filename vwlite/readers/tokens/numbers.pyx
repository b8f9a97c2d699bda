"""The numbers that the inlined reader of `numbers.pxd` passes over."""

from libc.math cimport isfinite


cdef extern from "<strings.h>" nogil:
    int strncasecmp(const char* left, const char* right, size_t size)

cdef extern from "<locale.h>" nogil:
    """
    #ifdef __APPLE__
    #include <xlocale.h>
    #endif
    """
    ctypedef void* locale_t
    int LC_ALL_MASK
    locale_t newlocale(int categories, const char* name, locale_t base)
    double strtod_l(const char* text, char** end, locale_t locale)


cdef locale_t C_LOCALE = newlocale(LC_ALL_MASK, b"C", NULL)  # the program's may have decimal commas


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

    cdef double mantissa = 0, power = 0, exponent = 0  # doubles, so that none can wrap round
    cdef const uint8_t* at = text + add_digits(text, &mantissa)
    cdef size_t count
    cdef bint has_sign
    if at[0] == c".":
        count = add_digits(at + 1, &mantissa)
        at, exponent = at + 1 + count, -<double>count
    if at[0] | 0x20 == c"e":
        has_sign = at[1] in b"+-"
        count = add_digits(at + 1 + has_sign, &power)
        if count == 0:
            return MALFORMED
        exponent += -power if at[1] == c"-" else power
        at += 1 + has_sign + count
    if at != end:
        return MALFORMED
    value[0] = rounded(text, mantissa, exponent)
    if negative:
        value[0] = -value[0]
    return FINITE if isfinite(value[0]) else TOO_LARGE


cdef inline bint spells(
    const uint8_t* text, const uint8_t* end, const char* word, int size
) noexcept nogil:
    return end - text == size and strncasecmp(<const char*>text, word, size) == 0


cdef inline size_t add_digits(const uint8_t* text, double* number) noexcept nogil:
    """Append a run of digits to `number`, and count them."""
    cdef size_t count = 0
    while is_digit(text[count]):
        number[0] = 10 * number[0] + (text[count] - c"0")
        count += 1
    return count


cdef inline float rounded(const uint8_t* text, double mantissa, double exponent) noexcept nogil:
    cdef double near
    if -22 <= exponent <= 0 and mantissa <= 1e19:
        # Such as Python's 17 digits. `near` is within a few units in a double's last place, which
        # settles the float32 unless it lies that close to a rounding boundary.
        near = mantissa / POWERS_OF_TEN[<int>-exponent]
        if <float>(near * (1 - 1e-14)) == <float>(near * (1 + 1e-14)):
            return near
    return strtod_l(<const char*>text, NULL, C_LOCALE)
