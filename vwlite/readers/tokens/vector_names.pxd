# Hashing is a long chain of multiplications, so many names are hashed at a time, each in a lane.
# `hash_name` in names.pxd is the plain form.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.bytes cimport inlined_void, trailing_zeros, unlikely
from vwlite.core.wide_lanes cimport (
    LANES, Mask, Words, above, any_set, bytes_equal, bytes_where_above, choose_words, equal,
    excess_bytes, four_digits, greatest_words, inlined_words, lane_bits, least_words, load_text,
    load_words, look_up_lanes, shift_left, shift_right, splat_word, store_words, where_words,
)
from vwlite.readers.tokens.names cimport STRINGS, hash_name
from vwlite.readers.tokens.numbers cimport WHOLE_POWERS_OF_TEN


cdef enum:
    LONGEST_IN_LANES = 64  # bytes; a short name's lane reads as far, within its Buffer's slack


# A vector of names, between two stages.
cdef struct Names:
    Words words[4]  # their first sixteen bytes
    Words sizes
    Words state
    Mask is_number  # so far as has been read


cdef inline inlined_void hash_names(
    const uint8_t* text, const uint32_t* starts, Names* names, size_t count, uint32_t* seeds
) noexcept nogil:
    """Replace the seeds of some vectors of names, whose words and sizes are given, with their
    hashes. That of an empty name is the seed itself."""
    cdef Words number_sizes = splat_word(0), word_sizes = splat_word(0)  # each has all their bits
    for at in range(count):
        begin_names(text, starts + at * LANES, names + at, seeds + at * LANES)
        number_sizes = number_sizes | where_words(names[at].is_number, names[at].sizes)
        word_sizes = word_sizes | where_words(~names[at].is_number, names[at].sizes)
    for at in range(count if any_set(above(number_sizes, splat_word(0))) else 0):
        numbers = whole_numbers(text, starts + at * LANES, names + at)
        store_words(seeds + at * LANES, names[at].state + numbers)
    if not any_set(above(word_sizes, splat_word(0)) | above(number_sizes, splat_word(8))):
        return
    for at in range(count):
        names[at].state = absorb_text(
            text, starts + at * LANES, names[at].words, names[at].sizes, names[at].state, False
        )
    for at in range(count):
        hashes = avalanche(names[at].state ^ names[at].sizes)
        numbers = load_words(seeds + at * LANES)
        store_words(seeds + at * LANES, choose_words(names[at].is_number, numbers, hashes))


cdef inline inlined_void begin_names(
    const uint8_t* text, const uint32_t* starts, Names* names, uint32_t* seeds
) noexcept nogil:
    cdef Words sizes = names.sizes
    cdef Mask is_long = above(sizes, splat_word(LONGEST_IN_LANES))
    if unlikely(any_set(is_long)):
        hash_alone(text, starts, <uint32_t*>&names.sizes, seeds, lane_bits(is_long))
        names.sizes = sizes = where_words(~is_long, sizes)
    others = non_digits(names.words[0], sizes, 0) | non_digits(names.words[1], sizes, 4)
    names.state, names.is_number = load_words(seeds), equal(others, splat_word(0))


cdef inline void hash_alone(
    const uint8_t* text, const uint32_t* starts, const uint32_t* sizes, uint32_t* seeds,
    uint32_t lanes,
) noexcept nogil:
    while lanes:
        lane = trailing_zeros(lanes)
        seeds[lane] = hash_name(text + starts[lane], sizes[lane], seeds[lane], STRINGS)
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
    const uint8_t* text, const uint32_t* starts, Names* names
) noexcept nogil:
    """Read names whose first eight bytes are digits, and clear the lanes that go on otherwise."""
    cdef Words[4] words
    cdef Words sizes = where_words(names.is_number, names.sizes)
    cdef Words number = eight_digits(names.words, least_words(sizes, splat_word(8)))
    cdef uint32_t done = 0
    while unlikely(any_set(above(sizes, splat_word(8)))):
        load_text(text + done, starts, words)  # from the digits before, to end within the slack
        sizes, done = greatest_words(sizes - splat_word(8), splat_word(0)), done + 8
        count = least_words(sizes, splat_word(8))
        moved = number * look_up_lanes(WHOLE_POWERS_OF_TEN + 1, count - splat_word(1))
        number = choose_words(above(count, splat_word(0)), moved, number)
        number = number + eight_digits(&words[2], count)
        names.is_number = names.is_number & equal(
            non_digits(words[2], sizes, 0) | non_digits(words[3], sizes, 4), splat_word(0)
        )
    return number


cdef inline inlined_words eight_digits(const Words* words, Words count) noexcept nogil:
    """Return the number in the first bytes of two words, by shifting those to the pair's end."""
    cdef Words front = words[0] ^ splat_word(0x30303030u), back = words[1] ^ splat_word(0x30303030u)
    cdef Words by = splat_word(64) - (count << 3), half = splat_word(32)
    back = shift_left(back, by) | shift_right(front, half - by) | shift_left(front, by - half)
    return four_digits(shift_left(front, by)) * splat_word(10000) + four_digits(back)
