# The last stages of the fast path, which turn listed tokens into hashes and values. Each stage is a
# short loop of its own, so that the processor overlaps several of its steps.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from vwlite.core.batch cimport Batch
from vwlite.core.bytes cimport inlined_bint, inlined_void, prefetch_output, trailing_zeros, unlikely
from vwlite.core.wide_lanes cimport (
    LANES, Lanes, Mask, above, any_set, choose, is_finite, is_zero, lane_bits, load, load_text,
    load_words, splat_word, store, store_words,
)
from vwlite.readers.text.plain_colons cimport end_at_colons
from vwlite.readers.text.plain_scanner cimport Tokens
from vwlite.readers.text.segment cimport read_value
from vwlite.readers.tokens.names cimport STRINGS
from vwlite.readers.tokens.numbers cimport MALFORMED, MISSING, TOO_LARGE, Reading
from vwlite.readers.tokens.vector_names cimport Names, hash_names
from vwlite.readers.tokens.vector_numbers cimport Numbers, load_numbers, read_numbers


cdef enum:
    VECTORS = 24  # that go through each stage together


# The tokens that are still to be read, and their features.
cdef struct Unread:
    const uint8_t* text
    const uint32_t* starts
    const uint32_t* ends
    uint32_t* hashes
    float* values
    uint32_t name_ends[VECTORS * LANES]
    size_t missing_values
    bint has_zeros


cdef inline bint read_tokens(
    const uint8_t* text, size_t size, Tokens* tokens, Batch batch, size_t first
) noexcept nogil:
    """Complete the batch's features from `first` on. Return False if a token is not plain."""
    cdef uint32_t* hashes = <uint32_t*>batch.hashes.data + first
    cdef float* values = <float*>batch.values.data + first
    cdef size_t at, count = tokens.count
    cdef bint has_colons = memchr(text, c":", size) != NULL
    cdef Unread unread
    store_words(tokens.starts + count, splat_word(0))
    store_words(tokens.ends + count, splat_word(0))
    for at in range(count if tokens.has_double_spaces else 0):
        while tokens.starts[at] < tokens.ends[at] and text[tokens.starts[at]] == c" ":
            tokens.starts[at] += 1
    unread.text, unread.missing_values, unread.has_zeros, at = text, 0, False, 0
    while at < count:
        unread.starts, unread.ends = tokens.starts + at, tokens.ends + at
        unread.hashes, unread.values = hashes + at, values + at
        vectors = min((count - at + LANES - 1) // LANES, <size_t>VECTORS)
        read_names(&unread, vectors, has_colons, count)
        if has_colons and not read_values(&unread, vectors):
            return False
        at += VECTORS * LANES
    batch.missing_values += unread.missing_values
    tokens.has_zeros |= unread.has_zeros
    return True


cdef inline inlined_void read_names(
    Unread* unread, size_t vectors, bint has_colons, size_t run_size
) noexcept nogil:
    """Hash some vectors of names, and list their ends if the run has colons."""
    cdef Names[VECTORS] names
    text, starts, ends = unread.text, unread.starts, unread.ends
    hashes, values = unread.hashes, unread.values
    for at in range(vectors):
        token = at * LANES
        prefetch_output(hashes + run_size + token)  # for the next run, while there is time
        prefetch_output(values + run_size + token)
        load_text(text, starts + token, names[at].words)
        names[at].sizes = load_words(ends + token) - load_words(starts + token)
    for at in range(vectors if has_colons else 0):
        token = at * LANES
        end_at_colons(text, starts + token, names + at)
        store_words(&unread.name_ends[token], load_words(starts + token) + names[at].sizes)
    hash_names(text, starts, names, vectors, hashes)


cdef inline inlined_bint read_values(Unread* unread, size_t vectors) noexcept nogil:
    """Multiply the features' scales by their numbers. Return False if a value is not plain."""
    cdef Numbers[VECTORS] numbers
    cdef size_t[VECTORS] firsts  # of the vectors that have a value
    cdef size_t count = 0
    text, ends = unread.text, unread.ends
    for at in range(vectors):
        firsts[count] = token = at * LANES
        count += any_set(above(load_words(ends + token), load_words(&unread.name_ends[token])))
    for at in range(count):
        token = firsts[at]
        sizes = load_words(ends + token) - load_words(&unread.name_ends[token]) - splat_word(1)
        load_numbers(text, ends + token, sizes, numbers + at)
    read_numbers(numbers, count)
    for at in range(count):
        if not place_values(unread, firsts[at], numbers[at].values):
            return False
    return True


cdef inline inlined_bint place_values(Unread* unread, size_t first, Lanes numbers) noexcept nogil:
    colons, scales = load_words(&unread.name_ends[first]), load(unread.values + first)
    cdef Mask has_value = above(load_words(unread.ends + first), colons)
    cdef Lanes scaled = scales * numbers
    cdef Mask is_read = has_value & above(colons, load_words(unread.starts + first))
    is_read = is_read & is_finite(scaled)
    store(unread.values + first, choose(is_read, scaled, scales))
    unread.has_zeros |= any_set(is_read & is_zero(scaled))
    cdef uint32_t others = lane_bits(has_value & ~is_read)
    while unlikely(others != 0):
        if not read_alone(unread, first + trailing_zeros(others)):
            return False
        others &= others - 1
    return True


cdef inline bint read_alone(Unread* unread, size_t at) noexcept nogil:
    """Read a value of a shape that the vectors pass over. Return False if it is not plain."""
    cdef uint32_t colon = unread.name_ends[at], size = unread.ends[at] - colon - 1
    cdef float* value = unread.values + at
    if colon == unread.starts[at] or size == 0:
        return False
    cdef Reading reading = read_value(
        unread.text + colon + 1, size, value[0], STRINGS, unread.hashes + at, value
    )
    unread.missing_values += reading == MISSING
    unread.has_zeros |= value[0] == 0
    return reading != MALFORMED and reading != TOO_LARGE
