# A vector of numbers at a time, in the two commonest shapes. Each lane holds the last bytes of its
# token as words, and does to them what numbers.pxd does to one.

from libc.math cimport NAN
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.bytes cimport inlined_void
from vwlite.core.text_lanes cimport (
    Lanes, Mask, Words, above, any_set, as_floats, as_lanes, as_words, bytes_equal, choose,
    choose_words, divide_as_doubles, equal, excess_bytes, four_digits, greatest_words,
    inlined_lanes, inlined_words, least_words, load_text, look_up_lanes, shift_left, shift_right,
    splat, splat_word, where_words,
)
from vwlite.readers.tokens.numbers cimport WHOLE_POWERS_OF_TEN


cdef extern from *:
    """
    static const float POWERS_OF_HUNDRED[8] = {1e0, 1e2, 1e4, 1e6, 1e8, 1e10};
    """
    const float* POWERS_OF_HUNDRED  # all that a float holds exactly


cdef enum:
    LOOK_BACK = 16  # bytes before a token's end that must be there to read


# A vector of numbers, between two stages.
cdef struct Numbers:
    Words words[4]  # their last sixteen bytes
    Words first  # their first bytes after any minus
    Words sizes  # likewise
    Words signs  # as a float has them
    Words mantissa, power  # of ten, that it is to be divided by; -1 if the number was not read
    Lanes values


cdef inline inlined_void load_numbers(
    const uint8_t* text, const uint32_t* ends, Words sizes, Numbers* numbers
) noexcept nogil:
    load_text(text - LOOK_BACK, ends, numbers.words)
    cdef Words first = first_word(numbers.words, sizes)
    cdef Mask is_negative = equal(first & splat_word(0xff), splat_word(c"-"))
    numbers.first = choose_words(is_negative, first >> 8, first)
    numbers.sizes = sizes - where_words(is_negative, splat_word(1))
    numbers.signs = where_words(is_negative, splat_word(0x80000000u))


cdef inline inlined_void read_numbers(Numbers* numbers, size_t count) noexcept nogil:
    """Fill in the values of some loaded vectors, with NaN for any number of another shape."""
    cdef Words sizes = splat_word(0)
    for at in range(count):
        sizes = greatest_words(sizes, numbers[at].sizes)
        numbers[at].values = splat(NAN)
    cdef size_t with_long = count if any_set(above(sizes, splat_word(8))) else 0
    for at in range(with_long):
        split_scientific(numbers + at)
    for at in range(with_long):
        numbers[at].values = signed_as(numbers + at, join_scientific(numbers + at))
    for at in range(count):
        sizes = numbers[at].sizes
        is_short = above(sizes, splat_word(0)) & above(splat_word(9), sizes)
        if any_set(is_short):
            values = signed_as(numbers + at, read_short(numbers[at].words, sizes))
            numbers[at].values = choose(is_short, values, numbers[at].values)


cdef inline inlined_lanes signed_as(const Numbers* numbers, Lanes values) noexcept nogil:
    return as_lanes(as_words(values) | numbers.signs)


cdef inline inlined_words first_word(const Words* last, Words sizes) noexcept nogil:
    """Return the first four bytes of each token that lies within its last sixteen."""
    cdef Words low = last[3], high = splat_word(0)
    for at in range(1, 4):
        reaches = above(sizes, splat_word(4 * at))
        low, high = choose_words(reaches, last[3 - at], low), choose_words(reaches, low, high)
    cdef Words skipped = (splat_word(0) - sizes & splat_word(3)) << 3
    return shift_right(low, skipped) | shift_left(high, splat_word(32) - skipped)


cdef inline inlined_lanes read_short(const Words* last, Words sizes) noexcept nogil:
    """Read up to 8 bytes of digits, with at most one point."""
    cdef Words front = last_digits(last[2], sizes - splat_word(4))
    cdef Words back = last_digits(last[3], sizes)
    cdef Words ones = splat_word(0x01010101u)
    cdef Words front_point = bytes_equal(front, c"." ^ c"0") & ones
    cdef Words back_point = bytes_equal(back, c"." ^ c"0") & ones

    # Drop one point, by moving the bytes before it one place on. Only digits may be left.
    cdef Mask none_in_back = equal(back_point, splat_word(0))
    cdef Words moved_back = up_to(back_point)
    cdef Words moved_front = choose_words(none_in_back, up_to(front_point), splat_word(0xffffffffu))
    back = back & ~moved_back | (back << 8 | front >> 24) & moved_back
    front = front & ~moved_front | front << 8 & moved_front
    cdef Mask sound = (
        equal(non_digits(front) | non_digits(back), splat_word(0))
        & above(sizes, least_words(front_point | back_point, splat_word(1)))  # there is a digit
    )

    cdef Words decimals = ((~moved_front & ones) + (~moved_back & ones)) * ones >> 24
    cdef Words mantissa = four_digits(front) * splat_word(10000) + four_digits(back)
    cdef Lanes divisor = as_floats(look_up_lanes(WHOLE_POWERS_OF_TEN, decimals))
    return choose(sound, as_floats(mantissa) / divisor, splat(NAN))


cdef inline inlined_void split_scientific(Numbers* numbers) noexcept nogil:
    """Read tokens such as `1.2345678e-01`, with up to eight decimals and a power of ten that is
    exact in a double."""
    cdef const Words* words = numbers.words
    cdef Words zero = splat_word(0), first = numbers.first, sizes = numbers.sizes
    cdef Mask fits = above(sizes, splat_word(6)) & above(splat_word(15), sizes)
    cdef Words decimals = where_words(fits, sizes - splat_word(6))
    cdef Words whole = (first ^ splat_word(0x2e30)) & splat_word(0xffff)  # "0."
    cdef Words front = last_digits(words[1], decimals - splat_word(4))
    cdef Words back = last_digits(words[2], decimals)

    cdef Words marker = (words[3] | splat_word(0x20)) & splat_word(0xffff)
    cdef Mask is_small = equal(marker, splat_word(0x2d65))  # "e-"
    cdef Words exponent_digits = last_digits(words[3], splat_word(2))
    cdef Words exponent = four_digits(exponent_digits)
    cdef Words power = decimals + choose_words(is_small, exponent, zero - exponent)
    cdef Mask sound = (
        fits & above(splat_word(10), whole) & (is_small | equal(marker, splat_word(0x2b65)))
        & equal(non_digits(front) | non_digits(back) | non_digits(exponent_digits), zero)
        & above(splat_word(23), power) & ~above(zero, power)
    )
    whole = whole * look_up_lanes(WHOLE_POWERS_OF_TEN + 1, decimals - splat_word(1))
    numbers.mantissa = whole + four_digits(front) * splat_word(10000) + four_digits(back)
    numbers.power = choose_words(sound, power, ~zero)


cdef inline inlined_lanes join_scientific(const Numbers* numbers) noexcept nogil:
    cdef Words power = numbers.power
    cdef Lanes root = as_lanes(look_up_lanes(POWERS_OF_HUNDRED, power >> 2))
    cdef Lanes factor = as_floats(look_up_lanes(WHOLE_POWERS_OF_TEN, power & splat_word(3)))
    cdef Lanes values = divide_as_doubles(numbers.mantissa, root, factor)
    return choose(above(splat_word(0), power), splat(NAN), values)


cdef inline inlined_words last_digits(Words word, Words count) noexcept nogil:
    """Return the last bytes, less '0', and zeros before them. The count may be outside 0 to 4."""
    count = least_words(count, splat_word(4))
    return (
        (word ^ splat_word(0x30303030u))
        & shift_left(splat_word(0xffffffffu), splat_word(32) - (count << 3))
    )


cdef inline inlined_words non_digits(Words digits) noexcept nogil:
    return excess_bytes(digits, splat_word(0x09090909u))


cdef inline inlined_words up_to(Words point) noexcept nogil:
    """Return a mask of the bytes as far as the first marked one, if there is one."""
    return choose_words(equal(point, splat_word(0)), point, (point << 8) - splat_word(1))
