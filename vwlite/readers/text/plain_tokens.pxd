# The last stages of the fast path, which turn listed tokens into hashes and values. Each stage is a
# short loop of its own, so that the processor overlaps several of its steps.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from vwlite.core.batch cimport Batch
from vwlite.core.bytes cimport count_ones, inlined_void, prefetch_output, trailing_zeros, unlikely
from vwlite.core.text_lanes cimport (
    LANES, Words, above, any_set, as_lanes, bytes_equal, choose, choose_words, compress, equal,
    expand, greatest_bytes, inlined_words, is_finite, is_zero, lane_bits, least_words, load,
    load_text, load_words, splat, splat_word, store, store_words,
)
from vwlite.readers.text.plain_scanner cimport Tokens
from vwlite.readers.text.segment cimport read_value
from vwlite.readers.tokens.names cimport STRINGS
from vwlite.readers.tokens.numbers cimport MALFORMED, MISSING, TOO_LARGE, Reading
from vwlite.readers.tokens.vector_names cimport LONGEST_IN_LANES, Names, hash_names
from vwlite.readers.tokens.vector_numbers cimport read_numbers


cdef enum:
    NAME_VECTORS = 32  # that go through each stage together


cdef inline bint read_tokens(
    const uint8_t* text, size_t size, const Tokens* tokens, Batch batch, size_t first,
    bint* has_zeros,
) noexcept nogil:
    """Complete the batch's features from `first` on. Return False if a token is not plain."""
    cdef uint32_t* starts = tokens.starts
    cdef uint32_t* hashes = <uint32_t*>batch.hashes.data + first
    cdef size_t at, count = tokens.count
    cdef bint has_colons = memchr(text, c":", size) != NULL
    store_words(starts + count, splat_word(0))
    store_words(tokens.ends + count, splat_word(0))
    for at in range(count if tokens.has_double_spaces else 0):
        while starts[at] < tokens.ends[at] and text[starts[at]] == c" ":
            starts[at] += 1
    at = 0
    while at < count:
        read_names(text, tokens[0], at, has_colons, hashes, <float*>batch.values.data + first)
        at += NAME_VECTORS * LANES
    if not has_colons:
        return True
    convert_values(text, tokens[0])
    return place_values(text, tokens, batch, first, has_zeros)


cdef inline inlined_void read_names(
    const uint8_t* text, Tokens tokens, size_t first, bint has_colons, uint32_t* hashes,
    const float* values,
) noexcept nogil:
    """Hash the next names from `first` on, and list their ends if the run has colons."""
    cdef Names[NAME_VECTORS] names
    cdef size_t count = min((tokens.count - first + LANES - 1) // LANES, <size_t>NAME_VECTORS)
    for at in range(count):
        token = first + at * LANES
        prefetch_output(hashes + tokens.count + token)  # for the next run, while there is time
        prefetch_output(values + tokens.count + token)
        load_text(text, tokens.starts + token, names[at].words)
        names[at].sizes = load_words(tokens.ends + token) - load_words(tokens.starts + token)
    for at in range(count if has_colons else 0):
        token = first + at * LANES
        end_at_colons(text, tokens.starts + token, names + at)
        store_words(tokens.name_ends + token, load_words(tokens.starts + token) + names[at].sizes)
    hash_names(text, tokens.starts + first, names, count, hashes + first)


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


cdef inline inlined_words up_to_colon(const Words* words, Words sizes, uint32_t done) noexcept nogil:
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
