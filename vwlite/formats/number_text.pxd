# printf's %.6f and %g for float32, several times faster. Each writes at most NUMBER_ROOM bytes and
# returns the end of what it wrote. A float32 times a power of ten up to 1e12 is exact in a double,
# so rounding that product gives printf's digits. Up to 1e22 it is not exact, but trying every
# float32 shows that the digits are the same.

from libc.math cimport fabs, signbit
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdio cimport snprintf
from libc.string cimport memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u32, load_u64, put_whole
from vwlite.readers.tokens.numbers cimport POWERS_OF_TEN


cdef enum:
    NUMBER_ROOM = 56


cdef inline uint64_t nearest_whole(double x) noexcept nogil:
    """Round 0 <= x < 2**51, with ties to even. Adding 2**52 leaves no bits for a fraction."""
    x += 4503599627370496.0
    return load_u64(&x) & (1ull << 52) - 1


cdef inline char* put_fraction(char* out, uint64_t number, int digits) noexcept nogil:
    out[0] = c"."
    for at in range(digits):
        out[digits - at] = c"0" + number % 10
        number //= 10
    return out + 1 + digits


cdef inline uint64_t six_digits(uint32_t number) noexcept nogil:
    """Return the digits of a number below a million, a byte each and the first lowest."""
    cdef uint64_t two = number // 10000u, four = number // 100u  # of the first digits
    cdef uint64_t pairs = two | four - 100 * two << 16 | number - 100 * four << 32
    cdef uint64_t tens = pairs * 103 >> 10 & 0x000f000f000full  # n * 103 >> 10 is n // 10 below 179
    return tens | pairs - 10 * tens << 8


cdef inline char* put_millionths(char* out, uint32_t number) noexcept nogil:
    """Do as `put_fraction` does with six digits, but in one word."""
    cdef uint64_t text = (six_digits(number) | 0x303030303030ull) << 8 | c"."
    memcpy(out, &text, sizeof(text))
    return out + 7


cdef inline char* put_fixed(char* out, float x) noexcept nogil:
    """Write a number as %.6f does."""
    if not fabs(x) < 1e9:
        return out + snprintf(out, NUMBER_ROOM, b"%.6f", x)
    cdef uint64_t millionths = nearest_whole(fabs(x) * 1e6)
    out[0] = c"-"
    out = put_whole(out + (signbit(x) != 0), millionths // 1000000)
    return put_millionths(out, millionths % 1000000)


cdef inline char* put_prediction(char* out, float x) noexcept nogil:
    """Write a number as VW does: as %.6f, but with no fraction if it is whole."""
    cdef char* end = put_fixed(out, x)
    return end - 7 if x - x == 0 and (fabs(x) >= 1e9 or x == <int64_t>x) else end


cdef inline char* before_zeros(char* end) noexcept nogil:
    """Return the end of a number without its fraction's last zeros, or the point if all were."""
    while end[-1] == c"0":
        end -= 1
    return end - (end[-1] == c".")


cdef inline int fewest_zeros(float x) noexcept nogil:
    """Count the zeros after the point in a number between 1e-17 and 1 in size, or one too few."""
    cdef int halvings = 126 - (load_u32(&x) >> 23 & 0xff)
    return halvings * 1233 >> 12  # log10(2) is 1233/4096


cdef inline bint lacks_a_digit(double scaled) noexcept nogil:
    """Return whether a number stays below 100000 when it is rounded to six digits."""
    return scaled < 99999.95


cdef inline char* put_small(char* out, float x) noexcept nogil:
    """Write a number between 1e-17 and 0.1 in size as %g does. Many probabilities are such."""
    cdef int zeros = fewest_zeros(x)
    zeros += lacks_a_digit(fabs(x) * POWERS_OF_TEN[6 + zeros])
    out[0] = c"-"
    out += x < 0
    cdef uint32_t digits = nearest_whole(fabs(x) * POWERS_OF_TEN[6 + zeros]), power = zeros + 1
    if zeros < 4:
        memcpy(out, b"0.00", 4)
        end = put_millionths(out + 1 + zeros, digits)
        out[1 + zeros], out[1] = c"0", c"."
        return before_zeros(end)
    end = put_millionths(out, digits)
    out[0], out[1] = out[1], c"."
    end = before_zeros(end)
    end[0], end[1], end[2], end[3] = c"e", c"-", c"0" + power // 10, c"0" + power % 10
    return end + 4


cdef inline char* put_general(char* out, float x) noexcept nogil:
    """Write a number as %g does."""
    cdef double size = fabs(x), scale = 1
    cdef int decimals = 0
    if 1e-17 < size < 0.1:
        return put_small(out, x)
    if not 0.1 <= size < 999999:
        if size == 0 and not signbit(x):
            return put_whole(out, 0)
        return out + snprintf(out, NUMBER_ROOM, b"%g", x)
    while size * scale < 100000:
        scale *= 10
        decimals += 1
    cdef uint64_t digits = nearest_whole(size * scale), whole = <uint64_t>scale
    out[0] = c"-"
    out = put_whole(out + (x < 0), digits // whole)
    digits %= whole
    return before_zeros(put_fraction(out, digits, decimals)) if digits else out


cdef inline int append_whole(Buffer out, uint64_t number) except -1 nogil:
    cdef char* at = <char*>out.room(NUMBER_ROOM)
    out.size += put_whole(at, number) - at


cdef inline int append_general(Buffer out, char separator, float x) except -1 nogil:
    cdef char* at = <char*>out.room(1 + NUMBER_ROOM)
    at[0] = separator
    out.size += put_general(at + 1, x) - at
