# Eight numbers at a time, in the two commonest shapes. Each lane holds the last bytes of its token
# as words, and does to them what numbers.pxd does to one.

from libc.math cimport NAN
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.lanes cimport (
    LANES, Lanes, Mask, Words, above, any_set, as_floats, as_lanes, as_words, choose, choose_words,
    equal, four_digits, inlined_lanes, inlined_words, least_words, load, load_text,
    look_up_lanes, shift_left, splat, splat_word, store_words, where_words,
)
from vwlite.readers.tokens.numbers cimport POWERS_OF_TEN, WHOLE_POWERS_OF_TEN


cdef enum:
    LOOK_BACK = 16  # bytes before a token's end that must be there to read


cdef inline inlined_lanes read_eight(
    const uint8_t* text, Words starts, Words ends, Mask wanted
) noexcept nogil:
    """Return the numbers in the wanted lanes, or NaN for any of another shape."""
    cdef uint32_t[LANES] offsets
    cdef Words[4] first, last
    store_words(offsets, starts)
    load_text(text, offsets, first)
    cdef Mask is_negative = equal(first[0] & splat_word(0xff), splat_word(c"-"))
    cdef Words sizes = ends - starts - where_words(is_negative, splat_word(1))
    cdef Mask is_long = above(sizes, splat_word(8))
    cdef Lanes numbers = splat(0)
    store_words(offsets, ends)
    load_text(text - LOOK_BACK, offsets, last)
    if any_set(wanted & is_long):
        numbers = read_scientific(choose_words(is_negative, first[0] >> 8, first[0]), last, sizes)
    if any_set(wanted & ~is_long):
        numbers = choose(is_long, numbers, read_short(last, sizes))
    return as_lanes(as_words(numbers) | where_words(is_negative, splat_word(0x80000000u)))


cdef inline inlined_lanes read_short(const Words* last, Words sizes) noexcept nogil:
    """Read up to 8 bytes of digits, with at most one point."""
    cdef Words front = last_digits(last[2], sizes - splat_word(4))
    cdef Words back = last_digits(last[3], sizes)

    cdef Words front_point = non_digits(front), back_point = non_digits(back)
    cdef Words points = front_point + back_point
    cdef Mask sound = (
        equal(points & points - splat_word(1) | front_point & back_point, splat_word(0))
        & only_points(front, front_point) & only_points(back, back_point)
        & above(sizes, least_words(points, splat_word(1)))  # there is a digit
    )

    # Drop the point, by moving the bytes before it one place on.
    cdef Mask none_in_back = equal(back_point, splat_word(0))
    cdef Words moved_back = up_to(back_point)
    cdef Words moved_front = choose_words(none_in_back, up_to(front_point), splat_word(0xffffffffu))
    back = back & ~moved_back | (back << 8 | front >> 24) & moved_back
    front = front & ~moved_front | front << 8 & moved_front

    cdef Words ones = splat_word(0x01010101u)
    cdef Words decimals = (
        ((~moved_front & ones) + (~moved_back & ones)) * ones >> 24 & splat_word(7)
    )
    cdef Words mantissa = four_digits(front) * splat_word(10000) + four_digits(back)
    cdef Lanes divisor = as_floats(look_up_lanes(WHOLE_POWERS_OF_TEN, decimals))
    return choose(sound, as_floats(mantissa) / divisor, splat(NAN))


cdef inline inlined_lanes read_scientific(
    Words first, const Words* words, Words sizes
) noexcept nogil:
    """Read tokens such as `1.2345678e-01`, with up to eight decimals and a power of ten that is
    exact in a double."""
    cdef uint32_t[LANES] mantissas, powers
    cdef float[LANES] values
    cdef Words zero = splat_word(0)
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
    whole = whole * look_up_lanes(WHOLE_POWERS_OF_TEN + 1, decimals - splat_word(1) & splat_word(7))
    store_words(mantissas, whole + four_digits(front) * splat_word(10000) + four_digits(back))
    store_words(powers, choose_words(sound, power, zero))
    for lane in range(LANES):
        values[lane] = <int>mantissas[lane] / POWERS_OF_TEN[powers[lane]]
    return choose(sound, load(values), splat(NAN))


cdef inline inlined_words last_digits(Words word, Words count) noexcept nogil:
    """Return the last bytes, less '0', and zeros before them. The count may be outside 0 to 4."""
    count = least_words(count, splat_word(4))
    return (
        (word ^ splat_word(0x30303030u))
        & shift_left(splat_word(0xffffffffu), splat_word(32) - (count << 3))
    )


cdef inline inlined_words non_digits(Words digits) noexcept nogil:
    """Return the lowest bit of each byte that is above 9."""
    return (digits | digits + splat_word(0x76767676u)) >> 7 & splat_word(0x01010101u)


cdef inline Mask only_points(Words digits, Words marked) noexcept nogil:
    return equal((digits ^ splat_word(0x1e1e1e1eu)) & (marked << 8) - marked, splat_word(0))


cdef inline inlined_words up_to(Words point) noexcept nogil:
    """Return a mask of the bytes as far as the marked one, if there is one."""
    return choose_words(equal(point, splat_word(0)), point, (point << 8) - splat_word(1))
