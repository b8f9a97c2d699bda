# Eight numbers at a time, in the two commonest shapes. Each lane holds the last bytes of its token
# as words, and does to them what numbers.pxd does to one.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.lanes cimport (
    LANES, Lanes, Mask, Words, above, as_floats, choose_words, equal, inlined_lanes, inlined_words,
    load, load_text, load_words, look_up_lanes, splat_word, store_words, where,
)
from vwlite.readers.tokens.numbers cimport POWERS_OF_TEN, WHOLE_POWERS_OF_TEN


cdef inline inlined_lanes read_eight(
    const uint8_t* text, const uint32_t* ends, Words sizes
) noexcept nogil:
    """Tokens of 1 to 8 bytes, none ending before offset 8. Gives 0 for any that is not digits with
    at most one point."""
    cdef Words[4] words
    load_text(text - 8, ends, words)
    cdef Mask is_long = above(sizes, splat_word(4))
    cdef Words front = last_digits(
        words[0], choose_words(is_long, sizes - splat_word(4), splat_word(0))
    )
    cdef Words back = last_digits(words[1], choose_words(is_long, splat_word(4), sizes))

    cdef Words front_point = non_digits(front), back_point = non_digits(back)
    cdef Words points = front_point + back_point
    cdef Mask sound = (
        equal(points & points - splat_word(1) | front_point & back_point, splat_word(0))
        & only_points(front, front_point) & only_points(back, back_point)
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
    return where(
        sound, as_floats(mantissa) / as_floats(look_up_lanes(WHOLE_POWERS_OF_TEN, decimals))
    )


cdef inline inlined_lanes read_eight_scientific(
    const uint8_t* text, const uint32_t* ends, Words sizes
) noexcept nogil:
    """Tokens such as `1.2345678e-01`, none ending before offset 16. Gives 0 for any of another
    shape, with over eight decimals, or whose power of ten is not exact in a double."""
    cdef Words[4] words, first_words
    cdef uint32_t[LANES] starts, mantissas, powers
    cdef float[LANES] values
    cdef int lane
    store_words(starts, load_words(ends) - sizes)
    load_text(text, starts, first_words)
    load_text(text - 16, ends, words)
    cdef Words zero = splat_word(0), four = splat_word(4)
    cdef Mask fits = above(sizes, splat_word(6)) & above(splat_word(15), sizes)
    cdef Words decimals = choose_words(fits, sizes - splat_word(6), zero)
    cdef Mask is_long = above(decimals, four)
    cdef Words whole = (first_words[0] ^ splat_word(0x2e30)) & splat_word(0xffff)  # "0."
    cdef Words front = last_digits(words[1], choose_words(is_long, decimals - four, zero))
    cdef Words back = last_digits(words[2], choose_words(is_long, four, decimals))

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
    return where(sound, load(values))


cdef inline inlined_words last_digits(Words word, Words count) noexcept nogil:
    """The last 0 to 4 bytes, less '0', and zeros before them."""
    cdef Words half_shift = count << 2  # a shift by all 32 bits is undefined
    return (word ^ splat_word(0x30303030u)) & ~(splat_word(0xffffffffu) >> half_shift >> half_shift)


cdef inline inlined_words non_digits(Words digits) noexcept nogil:
    """The lowest bit of each byte that is above 9."""
    return (digits | digits + splat_word(0x76767676u)) >> 7 & splat_word(0x01010101u)


cdef inline Mask only_points(Words digits, Words marked) noexcept nogil:
    return equal((digits ^ splat_word(0x1e1e1e1eu)) & (marked << 8) - marked, splat_word(0))


cdef inline inlined_words up_to(Words point) noexcept nogil:
    """The bytes as far as the marked one, if there is one."""
    return choose_words(equal(point, splat_word(0)), point, (point << 8) - splat_word(1))


cdef inline inlined_words four_digits(Words digits) noexcept nogil:
    digits = digits * splat_word(10) + (digits >> 8) & splat_word(0x00ff00ffu)
    return digits * splat_word(100 << 16 | 1) >> 16
