# The last stages of the fast path, which turn listed tokens into hashes and values. Each stage is a
# short loop of its own, so that the processor overlaps several of its steps.

from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport Batch
from vwlite.core.bytes cimport trailing_zeros
from vwlite.core.lanes cimport (
    LANES, Lanes, Mask, above, absolute, any_set, choose, greater, lane_bits, load,
    load_words, splat, splat_word, store, store_words,
)
from vwlite.readers.text.plain_scanner cimport Tokens
from vwlite.readers.text.segment cimport read_value
from vwlite.readers.tokens.eight_names cimport hash_eight, sizes_before_colon
from vwlite.readers.tokens.eight_numbers cimport LOOK_BACK, read_eight
from vwlite.readers.tokens.names cimport STRINGS
from vwlite.readers.tokens.numbers cimport MALFORMED, MISSING, TOO_LARGE, Reading


cdef inline bint read_tokens(
    const uint8_t* text, const Tokens* tokens, bint has_colons, Batch batch, size_t first,
    bint* has_zeros,
) noexcept nogil:
    """Complete the batch's features from `first` on. Return False if a token is not plain."""
    cdef uint32_t* hashes = <uint32_t*>batch.hashes.data + first
    cdef const uint32_t* starts = tokens.starts
    cdef uint32_t* sizes = tokens.sizes
    cdef uint32_t* name_sizes = tokens.name_sizes if has_colons else sizes
    cdef size_t count = tokens.count, steps = (count + LANES - 1) // LANES
    store_words(tokens.starts + count, splat_word(LOOK_BACK))
    store_words(sizes + count, splat_word(0))
    for at in range(count if tokens.has_double_spaces else 0):
        while sizes[at] and text[starts[at] + sizes[at] - 1] == c" ":
            sizes[at] -= 1
    for at in range(steps if has_colons else 0):
        store_words(
            name_sizes + at * LANES,
            sizes_before_colon(text, starts + at * LANES, sizes + at * LANES),
        )
    for at in range(steps):
        hash_eight(text, starts + at * LANES, name_sizes + at * LANES, hashes + at * LANES)
    return not has_colons or read_values(text, tokens, batch, first, has_zeros)


cdef inline bint read_values(
    const uint8_t* text, const Tokens* tokens, Batch batch, size_t first, bint* has_zeros
) noexcept nogil:
    cdef float* values = <float*>batch.values.data + first
    cdef size_t at = 0
    cdef uint32_t unread
    cdef Mask has_value, is_read, not_zero = above(splat_word(1), splat_word(0))
    cdef Lanes numbers
    store(values + tokens.count, splat(1))
    while at < tokens.count:
        sizes, name_sizes = load_words(tokens.sizes + at), load_words(tokens.name_sizes + at)
        has_value = above(sizes, name_sizes)
        if any_set(has_value):
            starts = load_words(tokens.starts + at)
            numbers = load(values + at) * read_eight(
                text, starts + name_sizes + splat_word(1), starts + sizes, has_value
            )
            is_read = (
                has_value & above(name_sizes, splat_word(0))
                & greater(splat(INFINITY), absolute(numbers))
            )
            store(values + at, choose(is_read, numbers, load(values + at)))
            unread = lane_bits(has_value & ~is_read)
            while unread:
                if not read_alone(text, tokens, at + trailing_zeros(unread), batch, first):
                    return False
                unread &= unread - 1
        not_zero = not_zero & greater(absolute(load(values + at)), splat(0))
        at += LANES
    has_zeros[0] = any_set(~not_zero)
    return True


cdef inline bint read_alone(
    const uint8_t* text, const Tokens* tokens, size_t at, Batch batch, size_t first
) noexcept nogil:
    """Read a value of a shape that the vectors pass over. Return False if it is not plain."""
    cdef uint32_t name_size = tokens.name_sizes[at], size = tokens.sizes[at] - name_size - 1
    cdef float* value = <float*>batch.values.data + first + at
    if name_size == 0 or size == 0:
        return False
    cdef Reading reading = read_value(
        text + tokens.starts[at] + name_size + 1, size, value[0], STRINGS,
        <uint32_t*>batch.hashes.data + first + at, value,
    )
    batch.missing_values += reading == MISSING
    return reading != MALFORMED and reading != TOO_LARGE
