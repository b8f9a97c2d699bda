# The first stage of the fast path: list a run of lines' features and breaks, from bit masks alone.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from vwlite.core.bit_lists cimport list_filled_windows, list_windows
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones
from vwlite.core.wide_lanes cimport LANES, load_words, splat_word, store_words
from vwlite.readers.text.plain_masks cimport Masks, mark_bodies, mark_bytes, mark_ends


# The features, with the constants, and perhaps a few from past the end of the run.
cdef struct Tokens:
    size_t count
    uint32_t* starts  # at first, each is taken to follow the one before
    uint32_t* ends
    uint32_t* breaks  # every bar and control byte
    bint has_double_spaces
    bint has_zeros  # among their values or scales, as later stages find
    const uint64_t* end_bits  # of each window
    uint32_t* ends_before  # likewise


cdef inline int scan_plain(
    const uint8_t* text, uint32_t size, Buffer scratch, Tokens* tokens
) except -1 nogil:
    """List the tokens of a run of lines, in `scratch`. Offsets count from the run's start."""
    cdef size_t windows = size // 64 + 1, at = 0
    # With a vector to spare. Rounding aligns the lists, and lets most runs share one size.
    cdef size_t mask_room = (windows // 128 + 1) * 128 + 8
    cdef size_t room = 32 * mask_room  # for a list of tokens; that of breaks is twice as long
    cdef uint8_t* memory = scratch.room(
        64 + 4 * mask_room * sizeof(uint64_t) + 4 * room * sizeof(uint32_t)
    )
    cdef uint64_t* bits = <uint64_t*>(memory + -<size_t>memory % 64)
    cdef uint32_t* lists = <uint32_t*>(bits + 4 * mask_room)
    cdef Masks masks = Masks(bits, bits + mask_room, bits + 2 * mask_room)
    tokens[0] = Tokens(
        count=0, starts=lists, ends=lists + room, breaks=lists + 2 * room,
        has_double_spaces=False, has_zeros=False, end_bits=masks.ends,
        ends_before=<uint32_t*>(bits + 3 * mask_room),
    )
    for mask in range(2):
        memset(bits + mask * mask_room + windows, 0, 64)
    mark_bytes(text, windows, masks)
    mark_bodies(windows, masks)
    tokens.has_double_spaces = mark_ends(windows, masks)
    tokens.count = list_windows(tokens.ends, masks.ends, windows, tokens.ends_before)
    list_filled_windows(tokens.breaks, masks.breaks, windows)
    while at < tokens.count:
        store_words(tokens.starts + at, load_words(tokens.ends + at - 1) + splat_word(1))
        at += LANES


cdef inline size_t tokens_up_to(const Tokens* tokens, size_t offset) noexcept nogil:
    """Count the tokens that end at or before an offset."""
    cdef size_t window = offset // 64
    return tokens.ends_before[window] + count_ones(tokens.end_bits[window] << (~offset & 63))
