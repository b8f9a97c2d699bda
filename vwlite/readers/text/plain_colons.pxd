# Where the names of a vector of tokens end: at the first colon, if there is one.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from vwlite.core.bytes cimport inlined_void, trailing_zeros, unlikely
from vwlite.core.wide_lanes cimport (
    Words, above, any_set, bytes_equal, choose_words, equal, greatest_bytes, inlined_words,
    lane_bits, least_words, load_text, splat_word,
)
from vwlite.readers.tokens.vector_names cimport LONGEST_IN_LANES, Names


cdef inline inlined_void end_at_colons(
    const uint8_t* text, const uint32_t* starts, Names* names
) noexcept nogil:
    """Cut each token's size down to that of its name."""
    cdef Words[4] words
    cdef uint32_t done = 16
    cdef Words sizes = up_to_colon(names.words, names.sizes, 0)
    while unlikely(any_set(is_unread := above(sizes, splat_word(done)))):
        if done == LONGEST_IN_LANES:
            names.sizes = sizes
            end_alone(text, starts, <uint32_t*>&names.sizes, lane_bits(is_unread))
            return
        load_text(text + done, starts, words)
        sizes, done = up_to_colon(words, sizes, done), done + 16
    names.sizes = sizes


cdef inline inlined_words up_to_colon(
    const Words* words, Words sizes, uint32_t done
) noexcept nogil:
    """Cut the sizes at the first colon in the sixteen bytes from `done` on. Each colon gets the
    count of the bytes from it to the end of those, and the greatest count is the first one's."""
    cdef Words left = greatest_bytes(
        greatest_bytes(colons(words[0], 0x0d0e0f10u), colons(words[1], 0x090a0b0cu)),
        greatest_bytes(colons(words[2], 0x05060708u), colons(words[3], 0x01020304u)),
    )
    left = greatest_bytes(left, left << 16)
    left = greatest_bytes(left, left << 8) >> 24
    cdef Words cut = least_words(sizes, splat_word(done + 16) - left)
    return choose_words(equal(left, splat_word(0)), sizes, cut)


cdef inline inlined_words colons(Words word, uint32_t marks) noexcept nogil:
    return bytes_equal(word, c":") & splat_word(marks)


cdef inline void end_alone(
    const uint8_t* text, const uint32_t* starts, uint32_t* sizes, uint32_t lanes
) noexcept nogil:
    while lanes:
        lane = trailing_zeros(lanes)
        if colon := <const uint8_t*>memchr(text + starts[lane], c":", sizes[lane]):
            sizes[lane] = colon - text - starts[lane]
        lanes &= lanes - 1
