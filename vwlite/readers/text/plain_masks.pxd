# Where the features of a run of lines end, as bit masks with a word for each *window* of 64 bytes.
#
# A feature is a token that follows a space, beyond its line's first bar. An empty token just past
# the LF of a line that has a bar counts as one too, and becomes the constant.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport inlined_bint, inlined_void
from vwlite.core.wide_lanes cimport (
    LANES, Words, above, any_set, either, equal, excess_bytes, inlined_words, lane_bits,
    lane_numbers, load_words, mask_bytes, previous_lanes, shift_right, splat_word, store_byte_bits,
    store_words,
)


cdef struct Masks:
    uint64_t* breaks  # bars and control bytes
    uint64_t* ends  # at first, the spaces and LFs
    uint64_t* bodies  # each line's first break, and the bytes after it that are no breaks


cdef inline inlined_void mark_bytes(
    const uint8_t* text, size_t windows, Masks masks
) noexcept nogil:
    cdef size_t at = 0  # bytes of each mask
    while at < 8 * windows:
        words = load_words(text + 8 * at)
        controls = mask_bytes(excess_bytes(words, splat_word(0x1f1f1f1fu)), 0)
        blanks = either(mask_bytes(words, c" "), mask_bytes(words, c"\n"))
        store_byte_bits(<uint8_t*>masks.breaks + at, either(controls, mask_bytes(words, c"|")))
        store_byte_bits(<uint8_t*>masks.ends + at, blanks)
        at += LANES // 2


cdef inline inlined_void mark_bodies(size_t windows, Masks masks) noexcept nogil:
    """Find what follows each line's head. Apart from `mark_ends`, its carries overlap better."""
    cdef Words last_line_ends = ~splat_word(0)
    cdef uint32_t in_head = 0
    cdef size_t at = 0
    while at < windows:
        breaks = load_words(masks.breaks + at)
        line_starts = shifted(load_words(masks.ends + at) & breaks, &last_line_ends)
        store_words(masks.bodies + at, carry_to(breaks, line_starts, &in_head))
        at += LANES // 2


cdef inline inlined_bint mark_ends(size_t windows, Masks masks) noexcept nogil:
    """Find the ends of the features. Return whether a space follows another."""
    cdef Words none = splat_word(0), double_spaces = none, last_spaces = none, last_row_ends = none
    cdef uint32_t in_token = 0
    cdef size_t at = 0
    while at < windows:
        breaks, blanks = load_words(masks.breaks + at), load_words(masks.ends + at)
        bodies, spaces = load_words(masks.bodies + at), blanks & ~breaks
        constants = shifted(blanks & breaks & ~bodies, &last_row_ends)
        after_space = shifted(spaces, &last_spaces)
        double_spaces = double_spaces | after_space & spaces
        stops = blanks | breaks
        starts = after_space & bodies & ~stops
        store_words(masks.ends + at, carry_to(stops, starts, &in_token) & stops | constants)
        at += LANES // 2
    return any_set(~equal(double_spaces, none))


cdef inline inlined_words shifted(Words bits, Words* before) noexcept nogil:
    """Move every bit one place on. `before` keeps the bits from one call for the next."""
    cdef Words moved = bits << 1 | previous_lanes(bits, before[0]) >> 31
    before[0] = bits
    return moved


cdef inline inlined_words carry_to(Words stops, Words starts, uint32_t* carry) noexcept nogil:
    """Add the starts to the inverse of the stops, as two long numbers. That clears the bits from
    each start up to the next stop, and sets that stop's."""
    cdef Words total = ~stops + starts
    cdef uint32_t carrying = lane_bits(above(splat_word(0), ~stops & (starts | ~total)))
    cdef uint32_t passing = lane_bits(equal(total, ~splat_word(0)))
    cdef uint32_t carries = (carrying << 1 | carry[0]) + passing
    carry[0] = carries >> LANES
    return total + (shift_right(splat_word(carries ^ passing), lane_numbers()) & splat_word(1))
