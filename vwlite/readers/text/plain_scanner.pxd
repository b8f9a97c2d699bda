# The first stage of the fast path: list a run of lines' features and breaks, from bit masks alone.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones, inlined_void, kept_scalar, prefetch, trailing_zeros
from vwlite.core.lanes cimport break_bits, byte_bits
from vwlite.readers.text.scanner cimport list_bits


# A bar, tab, CR or LF.
cdef struct Break:
    uint32_t offset
    uint32_t features  # that come before it


# A feature is a token that follows a space, beyond its line's first bar. The LF of a line that has
# a bar counts as one too, with an empty name, and becomes the constant.
cdef struct Tokens:
    uint32_t* starts
    uint32_t* sizes
    uint32_t* name_sizes
    size_t count
    bint has_double_spaces


cdef inline const Break* scan_plain(
    const uint8_t* text, uint32_t at, uint32_t stop, Buffer scratch, Tokens* tokens
) except? NULL nogil:
    """Fill in the tokens' starts and return the breaks, with a few of each from past `stop`.
    Return NULL if the text has other control bytes."""
    cdef size_t break_room = stop - at + 256, token_room = break_room // 2
    cdef Break* first_break = <Break*>scratch.room(
        break_room * sizeof(Break) + 3 * token_room * sizeof(uint32_t)
    )
    cdef Break* next_break = first_break
    cdef uint32_t* starts = <uint32_t*>(first_break + break_room)
    cdef uint64_t controls = 0, double_spaces = 0, space_carry = 0, head_carry = 1
    cdef uint32_t count = 0
    cdef int most_features = 0, most_breaks = 0
    while at < stop:
        prefetch(text + at + break_room)  # about a run's length ahead
        breaks = break_bits(text + at, &controls)
        spaces, line_ends = byte_bits(text + at, c" "), byte_bits(text + at, c"\n")
        # Taking away a line's first bit sets every bit up to its first break, and clears that one.
        borrowed = breaks - (line_ends << 1 | head_carry)
        heads, after_space = borrowed & ~breaks, spaces << 1 | space_carry
        features = after_space & ~(spaces | breaks | heads) | line_ends & borrowed
        double_spaces |= after_space & spaces
        head_carry, space_carry = (line_ends | heads) >> 63, spaces >> 63

        most_breaks = max(most_breaks, count_ones(breaks))
        most_features = max(most_features, count_ones(features))
        list_breaks(next_break, breaks, features, Break(at, count), most_breaks)
        list_bits(starts + count, features, at, most_features)
        next_break += count_ones(breaks)
        count += count_ones(features)
        at += 64
    tokens[0] = Tokens(
        starts, starts + token_room, starts + 2 * token_room, count, double_spaces != 0
    )
    return NULL if controls else first_break


cdef inline inlined_void list_breaks(
    Break* out, uint64_t breaks, uint64_t features, Break base, int most
) noexcept nogil:
    cdef const Break* end = out + most
    while out < end:
        out.offset = kept_scalar(base.offset + trailing_zeros(breaks))
        out.features = kept_scalar(base.features + count_ones(features & (breaks & -breaks) - 1))
        breaks &= breaks - 1
        out += 1
