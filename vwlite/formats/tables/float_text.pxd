# The floats of a table as text: as -p writes them, unless that would leave fewer than six digits.
#
# Most are probabilities, so fractions between 1e-17 and 1 are spelled a block at a time. That code
# works out both notations and then picks one, so that the compiler can turn it into vector code.

from libc.math cimport fabsf, isnan
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport put_bytes
from vwlite.formats.number_text cimport (
    fewest_zeros, lacks_a_digit, nearest_whole, put_general, put_prediction, six_digits
)
from vwlite.formats.tables.rows cimport Rows
from vwlite.readers.tokens.numbers cimport POWERS_OF_TEN


cdef enum:
    BLOCK = 64


cdef struct FloatText:
    uint64_t start, rest  # its first eight bytes, and the others
    uint64_t size


cdef struct FloatTexts:
    const float* numbers
    size_t count, written
    size_t block_start, block_stop  # among the numbers
    uint64_t[BLOCK] starts, rests, sizes  # each FloatText of the block, by field


cdef inline void start_floats(
    FloatTexts* texts, Rows rows, size_t start, size_t stop
) noexcept nogil:
    texts.numbers = <float*>rows.numbers.data + start * rows.float_count
    texts.count = (stop - start) * rows.float_count
    texts.written = texts.block_start = texts.block_stop = 0


cdef inline uint8_t* put_next_float(uint8_t* out, FloatTexts* texts) noexcept nogil:
    """Write at most NUMBER_ROOM bytes, or nothing for NaN."""
    cdef size_t at = texts.written
    cdef float number = texts.numbers[at]
    texts.written += 1
    if not is_fraction(number):
        if fabsf(number) >= 0.1:
            return <uint8_t*>put_prediction(<char*>out, number)
        return out if isnan(number) else <uint8_t*>put_general(<char*>out, number)
    if at >= texts.block_stop:
        texts.block_start, texts.block_stop = at, min(at + BLOCK, texts.count)
        spell_fractions(texts, texts.numbers + at, texts.block_stop - at)
    at -= texts.block_start
    put_bytes(put_bytes(out, &texts.starts[at], 8), &texts.rests[at], 8)
    return out + texts.sizes[at]


cdef inline bint is_fraction(float number) noexcept nogil:
    return (number > <float>1e-17) & (number < <float>0.999999)


cdef inline void spell_fractions(
    FloatTexts* out, const float* numbers, size_t count
) noexcept nogil:
    """The step that looks in a table has its own loop, as it would keep the others scalar. Any
    number that is no fraction gets a text that is never used."""
    cdef double[BLOCK] scales
    cdef uint32_t[BLOCK] zeros, rounded
    for at in range(count):
        zeros[at] = min(<uint32_t>fewest_zeros(numbers[at]), 16u)
    for at in range(count):
        scales[at] = POWERS_OF_TEN[6 + zeros[at]]
    for at in range(count):
        is_short = lacks_a_digit(numbers[at] * scales[at])
        zeros[at] += is_short
        rounded[at] = nearest_whole(numbers[at] * (scales[at] * (1 + 9 * is_short)))
    for at in range(count):
        digits = six_digits(rounded[at])
        shown = count_to_last_nonzero(digits) if numbers[at] < <float>0.1 else 6
        plain = plain_text(digits, shown, min(zeros[at], 3u))
        scientific = scientific_text(digits, shown, zeros[at] + 1)
        text = plain if zeros[at] < 4 else scientific
        out.starts[at], out.rests[at], out.sizes[at] = text.start, text.rest, text.size


cdef inline uint64_t count_to_last_nonzero(uint64_t digits) noexcept nogil:
    """The first of the six digits counts in any case."""
    cdef uint64_t count = 1
    for place in range(1, 6):
        count += min(digits >> 8 * place, 1ull)
    return count


cdef inline FloatText plain_text(uint64_t digits, uint64_t shown, uint64_t zeros) noexcept nogil:
    """Spell a number such as 0.00125, by laying its digits over 0.0000000000."""
    cdef uint64_t shift = 8 * (2 + zeros)
    cdef uint64_t start = 0x3030303030302e30ull | digits << shift
    return FloatText(start, 0x30303030 | digits >> 64 - shift, 2 + zeros + shown)


cdef inline FloatText scientific_text(
    uint64_t digits, uint64_t shown, uint64_t power
) noexcept nogil:
    """Spell a number such as 1.25e-05, by laying its digits over 0.00000 and e-00."""
    cdef uint64_t size = shown + min(shown - 1, 1ull), unused = 64 - 8 * size  # 1e-05 has no point
    cdef uint64_t mantissa = 0x30303030302e30ull | digits & 0xff | digits >> 8 << 16
    cdef uint64_t power_digits = power << 8 if power < 10 else power - 10 << 8 | 1
    cdef uint64_t exponent = 0x30302d65 | power_digits << 16
    cdef uint64_t start = mantissa << unused >> unused | exponent << 8 * size
    return FloatText(start, exponent >> unused, size + 4)
