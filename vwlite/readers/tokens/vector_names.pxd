# Hashing is a long chain of multiplications, so many names are hashed at a time, each in a lane.
# `hash_name` in names.pxd is the plain form.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.bytes cimport inlined_void, trailing_zeros, unlikely
from vwlite.core.text_lanes cimport (
    Mask, Words, above, any_set, bytes_equal, bytes_where_above, choose_words, equal, excess_bytes,
    four_digits, greatest_words, inlined_words, lane_bits, least_words, load_text, load_words,
    look_up_lanes, shift_left, shift_right, splat_word, store_words, where_words,
)
from vwlite.readers.tokens.names cimport STRINGS, hash_name
from vwlite.readers.tokens.numbers cimport WHOLE_POWERS_OF_TEN


cdef enum:
    LONGEST_IN_LANES = 64  # bytes; a short name's lane reads as far, within its Buffer's slack


cdef inline inlined_void hash_names(
    const uint8_t* text, const uint32_t* starts, const uint32_t* ends, uint32_t* seeds,
    bint* has_numbers,
) noexcept nogil:
    """Replace each seed with the hash of its name. That of an empty name is the seed itself.

    `has_numbers` stays set once a name is all digits, which makes a branch predictable.
    """
    cdef Words sizes = load_words(ends) - load_words(starts)
    cdef Mask is_long = above(sizes, splat_word(LONGEST_IN_LANES))
    if unlikely(any_set(is_long)):
        hash_alone(text, starts, ends, seeds, lane_bits(is_long))
        sizes = where_words(~is_long, sizes)
    cdef Words[4] words
    load_text(text, starts, words)
    cdef Mask is_number = equal(
        non_digits(words[0], sizes, 0) | non_digits(words[1], sizes, 4), splat_word(0)
    )
    cdef Words hashes = load_words(seeds), numbers = splat_word(0)
    if has_numbers[0] or any_set(is_number & above(sizes, splat_word(0))):
        has_numbers[0] = True
        numbers = whole_numbers(text, starts, words, where_words(is_number, sizes), &is_number)
    numbers = numbers + hashes
    if any_set(~is_number):
        hashes = avalanche(absorb_text(text, starts, words, sizes, hashes, escapes=False) ^ sizes)
    store_words(seeds, choose_words(is_number, numbers, hashes))


cdef inline void hash_alone(
    const uint8_t* text, const uint32_t* starts, const uint32_t* ends, uint32_t* seeds,
    uint32_t lanes,
) noexcept nogil:
    while lanes:
        lane = trailing_zeros(lanes)
        seeds[lane] = hash_name(
            text + starts[lane], ends[lane] - starts[lane], seeds[lane], STRINGS
        )
        lanes &= lanes - 1


cdef inline inlined_words kept_bytes(Words word, Words sizes, uint32_t done) noexcept nogil:
    """Clear the bytes past the end of each name, in its word from `done` on."""
    return bytes_where_above(
        sizes * splat_word(0x01010101u), splat_word(0x03020100u + done * 0x01010101u), word
    )


cdef inline inlined_words non_digits(Words word, Words sizes, uint32_t done) noexcept nogil:
    return kept_bytes(
        excess_bytes(word ^ splat_word(0x30303030u), splat_word(0x09090909u)), sizes, done
    )


cdef inline inlined_words absorb_text(
    const uint8_t* text, const uint32_t* starts, const Words* first, Words sizes, Words state,
    bint escapes,
) noexcept nogil:
    """Carry MurmurHash3's state over each name, given their first sixteen bytes. If it `escapes`,
    the names are taken `without_delimiters`."""
    cdef Words[4] words
    cdef uint32_t done = 16
    state = absorb_sixteen(state, first, sizes, escapes)
    while any_set(above(sizes, splat_word(16))):
        load_text(text + done, starts, words)
        sizes, done = greatest_words(sizes - splat_word(16), splat_word(0)), done + 16
        state = absorb_sixteen(state, words, sizes, escapes)
    return state


cdef inline inlined_words absorb_sixteen(
    Words state, const Words* words, Words sizes, bint escapes
) noexcept nogil:
    state = absorb(absorb(state, words[0], sizes, 0, escapes), words[1], sizes, 4, escapes)
    if any_set(above(sizes, splat_word(8))):
        state = absorb(absorb(state, words[2], sizes, 8, escapes), words[3], sizes, 12, escapes)
    return state


cdef inline inlined_words absorb(
    Words state, Words word, Words sizes, uint32_t done, bint escapes
) noexcept nogil:
    """Take in the word from `done` on. Only a whole word is stirred in."""
    if escapes:
        word = without_delimiters(word)
    word = kept_bytes(word, sizes, done) * splat_word(0xcc9e2d51u)
    state = state ^ rotated(word, 15) * splat_word(0x1b873593u)
    cdef Words stirred = rotated(state, 13)
    stirred = (stirred << 2) + stirred + splat_word(0xe6546b64u)
    return choose_words(above(sizes, splat_word(done + 3)), stirred, state)


cdef inline inlined_words without_delimiters(Words word) noexcept nogil:
    """Replace with `_` each byte that would end a feature's name in a VW line."""
    cdef Words delimiters = (
        bytes_equal(excess_bytes(word, splat_word(0x20202020u)), 0)
        | bytes_equal(word, c":") | bytes_equal(word, c"|")
    )
    return word & ~delimiters | splat_word(0x5f5f5f5fu) & delimiters


cdef inline inlined_words avalanche(Words state) noexcept nogil:
    state = (state ^ state >> 16) * splat_word(0x85ebca6bu)
    state = (state ^ state >> 13) * splat_word(0xc2b2ae35u)
    return state ^ state >> 16


cdef inline inlined_words rotated(Words words, int by) noexcept nogil:
    return words << by | words >> (32 - by)


cdef inline inlined_words whole_numbers(
    const uint8_t* text, const uint32_t* starts, const Words* first, Words sizes, Mask* is_number
) noexcept nogil:
    """Read names whose first eight bytes are digits, and clear the lanes that go on otherwise."""
    cdef Words[4] words
    cdef Words number = eight_digits(first, least_words(sizes, splat_word(8)))
    cdef uint32_t done = 0
    while unlikely(any_set(above(sizes, splat_word(8)))):
        load_text(text + done, starts, words)  # from the digits before, to end within the slack
        sizes, done = greatest_words(sizes - splat_word(8), splat_word(0)), done + 8
        count = least_words(sizes, splat_word(8))
        moved = number * look_up_lanes(WHOLE_POWERS_OF_TEN + 1, count - splat_word(1))
        number = choose_words(above(count, splat_word(0)), moved, number)
        number = number + eight_digits(&words[2], count)
        is_number[0] = is_number[0] & equal(
            non_digits(words[2], sizes, 0) | non_digits(words[3], sizes, 4), splat_word(0)
        )
    return number


cdef inline inlined_words eight_digits(const Words* words, Words count) noexcept nogil:
    """Return the number in the first bytes of two words, by shifting those to the pair's end."""
    cdef Words front = words[0] ^ splat_word(0x30303030u), back = words[1] ^ splat_word(0x30303030u)
    cdef Words by = splat_word(64) - (count << 3), half = splat_word(32)
    back = shift_left(back, by) | shift_right(front, half - by) | shift_left(front, by - half)
    return four_digits(shift_left(front, by)) * splat_word(10000) + four_digits(back)
