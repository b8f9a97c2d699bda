# The last stages of the fast path, which turn listed tokens into hashes and values. Each stage is a
# short loop of its own, so that the processor overlaps several of its steps.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport Batch
from vwlite.core.bytes cimport count_ones, prefetch, trailing_zeros, unlikely
from vwlite.core.text_lanes cimport (
    LANES, above, as_lanes, choose, compress, expand, is_finite, is_zero, lane_bits, load,
    load_words, splat, splat_word, store, store_words,
)
from vwlite.readers.text.plain_scanner cimport Tokens
from vwlite.readers.text.segment cimport read_value
from vwlite.readers.tokens.names cimport STRINGS
from vwlite.readers.tokens.numbers cimport MALFORMED, MISSING, TOO_LARGE, Reading
from vwlite.readers.tokens.vector_names cimport hash_names
from vwlite.readers.tokens.vector_numbers cimport read_numbers


cdef inline bint read_tokens(
    const uint8_t* text, const Tokens* tokens, Batch batch, size_t first, bint* has_zeros
) noexcept nogil:
    """Complete the batch's features from `first` on. Return False if a token is not plain."""
    cdef uint32_t* hashes = <uint32_t*>batch.hashes.data + first
    cdef const float* values = <float*>batch.values.data + first
    cdef uint32_t* starts = tokens.starts
    cdef uint32_t* name_ends = tokens.name_ends
    cdef size_t at, count = tokens.count
    store_words(starts + count, splat_word(0))
    store_words(name_ends + count, splat_word(0))
    store_words(tokens.ends + count, splat_word(0))
    for at in range(count if tokens.has_double_spaces else 0):
        while starts[at] < name_ends[at] and text[starts[at]] == c" ":
            starts[at] += 1
    hash_names(text, starts, name_ends, count, hashes)
    if name_ends == tokens.ends:
        return True
    convert_values(text, tokens[0])
    return place_values(text, tokens, batch, first, has_zeros)


cdef inline void convert_values(const uint8_t* text, Tokens tokens) noexcept nogil:
    """List the numbers of just the tokens that have a value, so that no lane is idle."""
    cdef uint32_t* sizes = <uint32_t*>tokens.numbers  # until each is replaced by its number
    cdef size_t at = 0, count = 0
    while at < tokens.count:
        ends, colons = load_words(tokens.ends + at), load_words(tokens.name_ends + at)
        has_value = above(ends, colons)
        store_words(tokens.number_ends + count, compress(has_value, ends))
        store_words(sizes + count, compress(has_value, ends - colons - splat_word(1)))
        at, count = at + LANES, count + count_ones(lane_bits(has_value))
    store_words(tokens.number_ends + count, splat_word(0))
    read_numbers(text, tokens.number_ends, sizes, count, tokens.numbers)


cdef inline bint place_values(
    const uint8_t* text, const Tokens* tokens, Batch batch, size_t first, bint* has_zeros
) noexcept nogil:
    """Multiply the features' scales by their numbers. Return False if a value is not plain."""
    cdef float* values = <float*>batch.values.data + first
    cdef const float* numbers = tokens.numbers
    cdef size_t at = 0
    cdef uint32_t zeros = 0
    store(values + tokens.count, splat(1))
    while at < tokens.count:
        colons, scales = load_words(tokens.name_ends + at), load(values + at)
        has_value = above(load_words(tokens.ends + at), colons)
        scaled = scales * as_lanes(expand(has_value, load_words(numbers)))
        is_read = has_value & above(colons, load_words(tokens.starts + at)) & is_finite(scaled)
        scaled = choose(is_read, scaled, scales)
        store(values + at, scaled)
        zeros |= lane_bits(is_zero(scaled))
        unread = lane_bits(has_value & ~is_read)
        while unlikely(unread != 0):
            token = at + trailing_zeros(unread)
            if not read_alone(text, tokens, token, batch, first):
                return False
            zeros |= values[token] == 0
            unread &= unread - 1
        at, numbers = at + LANES, numbers + count_ones(lane_bits(has_value))
    has_zeros[0] = zeros != 0
    return True


cdef inline bint read_alone(
    const uint8_t* text, const Tokens* tokens, size_t at, Batch batch, size_t first
) noexcept nogil:
    """Read a value of a shape that the vectors pass over. Return False if it is not plain."""
    cdef uint32_t colon = tokens.name_ends[at], size = tokens.ends[at] - colon - 1
    cdef float* value = <float*>batch.values.data + first + at
    if colon == tokens.starts[at] or size == 0:
        return False
    cdef Reading reading = read_value(
        text + colon + 1, size, value[0], STRINGS,
        <uint32_t*>batch.hashes.data + first + at, value,
    )
    batch.missing_values += reading == MISSING
    return reading != MALFORMED and reading != TOO_LARGE
