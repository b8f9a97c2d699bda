"""The numbers that the inlined reader of `numbers.pxd` passes over."""

from libc.math cimport isfinite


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


cdef Reading read_any(const uint8_t* text, size_t size, float* value) noexcept nogil:
    cdef const uint8_t* end = text + size
    cdef bint negative = size and text[0] == c"-"
    text += negative or (size and text[0] == c"+")
    if text == end or not is_digit(text[text[0] == c"." and text + 1 < end]):
        if spells(text, end, b"inf") or spells(text, end, b"infinity"):
            return TOO_LARGE
        return MISSING if spells(text, end, b"nan") else WORD

    cdef uint64_t mantissa = 0, power = 0
    cdef uint32_t whole = take_few_digits(text, &mantissa), decimals = 0, power_digits = 0
    cdef const uint8_t* at = text + whole
    cdef bint is_small = False
    if at[0] == c".":
        decimals = take_digits(at + 1, &mantissa)
        at += 1 + decimals
    if at[0] | 0x20 == c"e":
        is_small = at[1] == c"-"
        at += 1 + (at[1] in b"+-")
        power_digits = take_few_digits(at, &power)
        if power_digits == 0:
            return MALFORMED
    if at + power_digits != end:
        return MALFORMED
    cdef int exponent = (-power if is_small else power) - decimals
    cdef bint is_near = whole + decimals <= 19 and power_digits <= 3 and -22 <= exponent <= 22
    if not (is_near and round_near(mantissa, exponent, value)):
        value[0] = strtod_l(<const char*>text, NULL, C_LOCALE)
    value[0] *= <float>(1 - 2 * negative)
    return FINITE if isfinite(value[0]) else TOO_LARGE


cdef double read_double(const uint8_t* text, size_t size) noexcept nogil:
    """Read a text that is known to be a number, as Python's float does."""
    cdef bint negative = text[0] == c"-"
    cdef uint64_t mantissa = 0
    cdef uint32_t whole = take_few_digits(text + negative, &mantissa), decimals = 0
    cdef bint has_point = text[negative + whole] == c"."
    if has_point:
        decimals = take_digits(text + negative + whole + 1, &mantissa)
    if negative + whole + has_point + decimals != size or whole + decimals > 15:
        return strtod_l(<const char*>text, NULL, C_LOCALE)
    return mantissa / POWERS_OF_TEN[decimals] * (1 - 2 * negative)  # of two exact doubles


cdef inline uint32_t take_few_digits(const uint8_t* text, uint64_t* number) noexcept nogil:
    """Do as `take_digits` does, but a byte at a time, which is quicker for one or two."""
    cdef uint32_t count = 0
    while is_digit(text[count]):
        number[0], count = 10 * number[0] + (text[count] - c"0"), count + 1
    return count


cdef inline bint round_near(uint64_t mantissa, int exponent, float* value) noexcept nogil:
    """Two exact doubles need one correctly rounded operation (Clinger, PLDI 1990). A longer
    mantissa is off in its last place, so return False if that could change the float32."""
    cdef double near = (
        mantissa / POWERS_OF_TEN[-exponent] if exponent < 0 else mantissa * POWERS_OF_TEN[exponent]
    )
    value[0] = near
    return mantissa < 1ull << 53 or <float>(near * (1 - 1e-14)) == <float>(near * (1 + 1e-14))
