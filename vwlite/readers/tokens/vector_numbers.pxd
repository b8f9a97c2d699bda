# A vector of numbers at a time, in the two commonest shapes. Each lane holds the last bytes of its
# token as words, and does to them what numbers.pxd does to one.

from libc.math cimport NAN
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport inlined_void
from vwlite.core.wide_lanes cimport (
    LANES, Lanes, Mask, Words, above, any_set, as_floats, as_lanes, as_words, bytes_equal, choose,
    choose_words, divide_as_doubles, equal, excess_bytes, four_digits, greatest_bytes,
    greatest_words, inlined_words, is_finite, lane_bits, least_words, load_text, look_up_lanes,
    shift_left, shift_right, splat, splat_word, where_words,
)
from vwlite.readers.tokens.numbers cimport WHOLE_POWERS_OF_TEN


cdef enum:
    LOOK_BACK = 16  # bytes before a token's end that must be there to read


# A vector of numbers, between two stages.
cdef struct Numbers:
    Words words[4]  # their last sixteen bytes
    Words sizes
    Words signs  # of short ones, as a float has them
    Words mantissa
    Lanes divisors[2]  # two, so that floats hold them exactly
    Lanes values


cdef inline inlined_void load_numbers(
    const uint8_t* text, const uint32_t* ends, Words sizes, Numbers* numbers
) noexcept nogil:
    load_text(text - LOOK_BACK, ends, numbers.words)
    numbers.sizes, numbers.values = sizes, splat(NAN)


cdef inline inlined_void read_numbers(Numbers* numbers, size_t count) noexcept nogil:
    """Fill in the values of some loaded vectors. A number of another shape stays NaN."""
    cdef Mask has_short = is_short(splat_word(0), 9)
    cdef Words longest = splat_word(0)
    cdef Lanes divisor
    for at in range(count):
        has_short = has_short | is_short(numbers[at].sizes, 9)  # a minus may be the ninth byte
        longest = greatest_words(longest, numbers[at].sizes)
    cdef uint32_t decimals = first_decimals(numbers, count) if any_set(is_long(longest)) else 0
    for at in range(count if decimals else 0):
        split_scientific(numbers + at, decimals)
    for at in range(count if decimals else 0):
        numbers[at].values = divide_as_doubles(numbers[at].mantissa, numbers[at].divisors)
    for at in range(count if any_set(has_short) else 0):
        take_minus(numbers + at)
    for at in range(count if any_set(has_short) else 0):
        sizes = numbers[at].sizes
        if any_set(is_short(sizes, 8)):
            values = as_floats(split_short(numbers[at].words, sizes, &divisor)) / divisor
            values = as_lanes(as_words(values) | numbers[at].signs)
            numbers[at].values = choose(is_short(sizes, 8), values, numbers[at].values)


cdef inline uint64_t read_doubles(Numbers* numbers, size_t count, double* values) noexcept nogil:
    """Store the short numbers of some loaded vectors, and return a bit for each of the others."""
    cdef uint64_t unread = 0
    cdef Lanes divisor
    for at in range(count):
        take_minus(numbers + at)
    for at in range(count):
        sizes = numbers[at].sizes
        numbers[at].mantissa = split_short(numbers[at].words, sizes, &divisor)
        divisor = as_lanes(as_words(divisor) | numbers[at].signs)
        numbers[at].divisors[0] = divisor
        unread |= <uint64_t>lane_bits(~(is_short(sizes, 8) & is_finite(divisor))) << at * LANES
    for at in range(count):
        mantissas, divisors = <int32_t*>&numbers[at].mantissa, <float*>numbers[at].divisors
        for lane in range(<size_t>LANES):
            values[at * LANES + lane] = mantissas[lane] / <double>divisors[lane]
    return unread


cdef inline Mask is_short(Words sizes, uint32_t most) noexcept nogil:
    return above(sizes, splat_word(0)) & above(splat_word(most + 1), sizes)


cdef inline Mask is_long(Words sizes) noexcept nogil:
    return above(sizes, splat_word(8))


cdef inline inlined_void take_minus(Numbers* numbers) noexcept nogil:
    """Move a leading minus from the size to the sign, in each number of up to twelve bytes."""
    cdef Words sizes = numbers.sizes, word = numbers.words[3]
    for at in range(1, 3):
        word = choose_words(above(sizes, splat_word(4 * at)), numbers.words[3 - at], word)
    cdef Words first = shift_right(word, (splat_word(0) - sizes & splat_word(3)) << 3)
    cdef Mask is_negative = equal(first & splat_word(0xff), splat_word(c"-"))
    numbers.sizes = sizes - where_words(is_negative, splat_word(1))
    numbers.signs = where_words(is_negative, splat_word(0x80000000u))


cdef inline inlined_words split_short(
    const Words* last, Words sizes, Lanes* divisor
) noexcept nogil:
    """Read up to 8 bytes of digits, with at most one point, as a whole number over a power of
    ten. That is NaN for any other text."""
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
    divisor[0] = choose(sound, as_floats(look_up_lanes(WHOLE_POWERS_OF_TEN, decimals)), splat(NAN))
    return four_digits(front) * splat_word(10000) + four_digits(back)


cdef inline uint32_t first_decimals(const Numbers* numbers, size_t count) noexcept nogil:
    """Count the decimals of the first long number with an exponent, or return 0. The others
    mostly have as many, because one format wrote them all."""
    for at in range(count):
        marker = byte_at(numbers[at].words, 12) | splat_word(0x20)
        has_exponent = is_long(numbers[at].sizes) & equal(marker, splat_word(c"e"))
        for decimals in range(1, 9 if any_set(has_exponent) else 0):
            point = byte_at(numbers[at].words, 11 - decimals)
            if any_set(has_exponent & equal(point, splat_word(c"."))):
                return decimals
    return 0


cdef inline inlined_void split_scientific(Numbers* numbers, uint32_t decimals) noexcept nogil:
    """Read tokens such as `1.2345678e-01` that have this many decimals, as a whole number over a
    power of ten from 0 to 15."""
    cdef const Words* words = numbers.words
    cdef Words zero = splat_word(0)
    cdef Mask is_negative = equal(byte_at(words, 9 - decimals), splat_word(c"-"))
    cdef Words sizes = numbers.sizes - where_words(is_negative, splat_word(1))
    cdef Words whole = byte_at(words, 10 - decimals) ^ splat_word(c"0")
    cdef Words front = last_digits(words[1], splat_word(decimals - 4))
    cdef Words back = last_digits(words[2], splat_word(decimals))

    cdef Words marker = (words[3] | splat_word(0x20)) & splat_word(0xffff)
    cdef Mask is_small = equal(marker, splat_word(0x2d65))  # "e-"
    cdef Words exponent_digits = last_digits(words[3], splat_word(2))
    cdef Words exponent = four_digits(exponent_digits)
    cdef Words power = splat_word(decimals) + choose_words(is_small, exponent, zero - exponent)
    cdef Words digits = greatest_bytes(greatest_bytes(front, back), exponent_digits)
    cdef Mask sound = (
        equal(sizes, splat_word(decimals + 6)) & equal(non_digits(digits), zero)
        & above(splat_word(10), whole) & equal(byte_at(words, 11 - decimals), splat_word(c"."))
        & (is_small | equal(marker, splat_word(0x2b65))) & equal(power >> 4, zero)
    )
    whole = whole * splat_word(WHOLE_POWERS_OF_TEN[decimals])
    numbers.mantissa = whole + four_digits(front) * splat_word(10000) + four_digits(back)
    cdef Lanes large = choose(above(power, splat_word(7)), splat(1e8), splat(1))
    numbers.divisors[0] = choose(sound, choose(is_negative, -large, large), splat(NAN))
    numbers.divisors[1] = as_floats(look_up_lanes(WHOLE_POWERS_OF_TEN, power))


cdef inline inlined_words byte_at(const Words* words, uint32_t place) noexcept nogil:
    return shift_right(words[place // 4], splat_word(place % 4 * 8)) & splat_word(0xff)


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
