# Hashing is a long chain of multiplications, so names are hashed eight at a time, each in a lane.
# `hash_name` in names.pxd is the plain form.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.bytes cimport inlined_void
from vwlite.core.lanes cimport (
    HAS_VECTORS, LANES, Mask, Words, above, any_set, as_mask, bytes_above, bytes_equal,
    choose_words, equal, four_digits, greatest_bytes, greatest_words, inlined_words, least_words,
    load_text, load_words, look_up_lanes, shift_left, splat_word, store_words, where_words,
)
from vwlite.readers.tokens.names cimport STRINGS, hash_name
from vwlite.readers.tokens.numbers cimport WHOLE_POWERS_OF_TEN


cdef enum:
    LONGEST_IN_LANES = 64  # bytes; a short name's lane reads as far, within its Buffer's slack


cdef inline inlined_void hash_eight(
    const uint8_t* text, const uint32_t* starts, const uint32_t* name_sizes, uint32_t* seeds
) noexcept nogil:
    """Replace each seed with the hash of its name."""
    cdef Words sizes = load_words(name_sizes), hashes = load_words(seeds)
    if not HAS_VECTORS or any_set(above(sizes, splat_word(LONGEST_IN_LANES))):
        for lane in range(LANES):
            seeds[lane] = hash_name(text + starts[lane], name_sizes[lane], seeds[lane], STRINGS)
        return
    cdef Words[4] words
    load_text(text, starts, words)
    cdef Mask is_number = equal(
        non_digits(words[0]) & kept_bytes(sizes, 0) | non_digits(words[1]) & kept_bytes(sizes, 4),
        splat_word(0),
    )
    cdef Words numbers = splat_word(0), number_sizes = where_words(is_number, sizes)
    if any_set(above(number_sizes, splat_word(0))):
        numbers = whole_numbers(text, starts, words, number_sizes, &is_number)
    if any_set(~is_number):
        hashes = choose_words(is_number, hashes, murmur_eight(text, starts, words, sizes, hashes))
    store_words(seeds, hashes + where_words(is_number, numbers))


cdef inline inlined_words kept_bytes(Words sizes, uint32_t done) noexcept nogil:
    """Return a mask of the bytes that each name has in its word from `done` on."""
    return bytes_above(
        sizes * splat_word(0x01010101u), splat_word(0x03020100u + done * 0x01010101u)
    )


cdef inline inlined_words non_digits(Words word) noexcept nogil:
    # The flipped top bit makes digits the ten lowest signed bytes.
    return bytes_above(word ^ splat_word(0xb0b0b0b0u), splat_word(0x89898989u))


cdef inline inlined_words murmur_eight(
    const uint8_t* text, const uint32_t* starts, const Words* first, Words sizes, Words state
) noexcept nogil:
    """Return each name's MurmurHash3, given their first sixteen bytes."""
    cdef Words[4] words = [first[0], first[1], first[2], first[3]]
    cdef uint32_t done = 0
    while True:
        state = absorb(state, words[0], kept_bytes(sizes, done))
        state = absorb(state, words[1], kept_bytes(sizes, done + 4))
        if not any_set(above(sizes, splat_word(done + 8))):
            break
        state = absorb(state, words[2], kept_bytes(sizes, done + 8))
        state = absorb(state, words[3], kept_bytes(sizes, done + 12))
        done += 16
        if not any_set(above(sizes, splat_word(done))):
            break
        load_text(text + done, starts, words)
    state = state ^ sizes
    state = (state ^ state >> 16) * splat_word(0x85ebca6bu)
    state = (state ^ state >> 13) * splat_word(0xc2b2ae35u)
    return state ^ state >> 16


cdef inline inlined_words absorb(Words state, Words word, Words kept) noexcept nogil:
    """Take in the kept bytes. Only a whole word, whose top byte is kept, is stirred in."""
    state = state ^ rotated((word & kept) * splat_word(0xcc9e2d51u), 15) * splat_word(0x1b873593u)
    cdef Words stirred = rotated(state, 13)
    return choose_words(as_mask(kept), (stirred << 2) + stirred + splat_word(0xe6546b64u), state)


cdef inline inlined_words rotated(Words words, int by) noexcept nogil:
    return words << by | words >> (32 - by)


cdef inline inlined_words whole_numbers(
    const uint8_t* text, const uint32_t* starts, const Words* first, Words sizes, Mask* is_number
) noexcept nogil:
    """Read names whose first eight bytes are digits, and clear the lanes that go on otherwise."""
    cdef Words[4] words
    cdef Words number = append_digits(splat_word(0), first[0], sizes, 0)
    cdef uint32_t done = 8
    number = append_digits(number, first[1], sizes, 4)
    while any_set(above(sizes, splat_word(done))):
        load_text(text + done - 8, starts, words)  # so as to end within LONGEST_IN_LANES
        number = append_digits(number, words[2], sizes, done)
        number = append_digits(number, words[3], sizes, done + 4)
        is_number[0] = is_number[0] & equal(
            non_digits(words[2]) & kept_bytes(sizes, done)
            | non_digits(words[3]) & kept_bytes(sizes, done + 4),
            splat_word(0),
        )
        done += 8
    return number


cdef inline inlined_words append_digits(
    Words number, Words word, Words sizes, uint32_t done
) noexcept nogil:
    cdef Words count = least_words(
        greatest_words(sizes - splat_word(done), splat_word(0)), splat_word(4)
    )
    cdef Words digits = shift_left(word ^ splat_word(0x30303030u), splat_word(32) - (count << 3))
    return number * look_up_lanes(WHOLE_POWERS_OF_TEN, count) + four_digits(digits)


cdef inline inlined_words sizes_before_colon(
    const uint8_t* text, const uint32_t* starts, const uint32_t* token_sizes
) noexcept nogil:
    """Return the offset of each token's first colon, or else its size."""
    cdef Words sizes = load_words(token_sizes), nearest
    cdef Words[4] words
    cdef uint32_t[LANES] offsets
    cdef uint32_t done = 0
    load_text(text, starts, words)
    while True:
        nearest = splat_word(0)  # a colon counts down from 16, so that the first is the greatest
        for at in range(4):
            nearest = greatest_bytes(
                nearest, bytes_equal(words[at], c":") & splat_word(0x0d0e0f10u - at * 0x04040404u)
            )
        nearest = greatest_bytes(nearest, nearest >> 16)
        nearest = greatest_bytes(nearest, nearest >> 8) & splat_word(0xff)
        done += 16
        sizes = choose_words(
            above(nearest, splat_word(0)), least_words(sizes, splat_word(done) - nearest), sizes
        )
        if not any_set(above(sizes, splat_word(done))):
            break
        store_words(offsets, load_words(starts) + least_words(sizes, splat_word(done)))
        load_text(text, offsets, words)
    return sizes
