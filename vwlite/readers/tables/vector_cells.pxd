# Some cells of one column, read a vector at a time where they are ordinary text. The others are
# left to cells.pxd, which has the rules. Each stage is a short loop of its own, so that the
# processor overlaps several of its steps.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport inlined_bint, load_u32
from vwlite.core.cell_view cimport CellView, Text
from vwlite.core.wide_lanes cimport (
    HAS_VECTORS, LANES, Mask, Words, above, any_set, equal, greatest_words, inlined_words,
    is_finite, lane_bits, lane_numbers, least_words, load_text, shift_left, splat, splat_word,
    store, store_words, where_words,
)
from vwlite.readers.tokens.vector_names cimport LONGEST_IN_LANES, absorb, absorb_text, avalanche
from vwlite.readers.tokens.vector_numbers cimport (
    LOOK_BACK, Numbers, load_numbers, read_doubles, read_numbers
)


cdef enum:
    MOST_VECTORS = 8  # which hold a RowBlock's rows, even at eight lanes


cdef struct CellLanes:
    const uint8_t* text
    size_t vectors
    Words starts[MOST_VECTORS]
    Words ends[MOST_VECTORS]


cdef inline inlined_bint find_cells(
    CellView view, size_t first, size_t count, CellLanes* cells
) noexcept nogil:
    """Find some cells, and fill the last vector by repeating the last. Return False if they cannot
    be read in lanes."""
    cdef Words[4] bounds
    if not HAS_VECTORS or view.bounds == NULL or view.bounds[first * view.stride] < LOOK_BACK:
        return False
    cells.text, cells.vectors = view.content, (count + LANES - 1) // LANES
    for at in range(cells.vectors):
        rows = least_words(lane_numbers() + splat_word(at * LANES), splat_word(count - 1))
        cells.ends[at] = rows * splat_word(view.stride * sizeof(uint32_t))
    for at in range(cells.vectors):
        load_text(<uint8_t*>(view.bounds + first * view.stride), <uint32_t*>&cells.ends[at], bounds)
        cells.starts[at], cells.ends[at] = bounds[0], bounds[1] - splat_word(view.gap)
    return True


cdef inline uint64_t read_number_cells(const CellLanes* cells, float* values) noexcept nogil:
    """Store the cells' numbers, and return a bit for each cell that was passed over."""
    cdef uint64_t unread = 0
    cdef Numbers[MOST_VECTORS] numbers
    for at in range(cells.vectors):
        sizes = cells.ends[at] - cells.starts[at]
        load_numbers(cells.text, <uint32_t*>&cells.ends[at], sizes, numbers + at)
    read_numbers(numbers, cells.vectors)
    for at in range(cells.vectors):
        store(values + at * LANES, numbers[at].values)
        unread |= <uint64_t>lane_bits(~is_finite(numbers[at].values)) << at * LANES
    return unread


cdef inline uint64_t read_double_cells(const CellLanes* cells, double* values) noexcept nogil:
    """Do likewise in double precision, for cells that may lie in any order."""
    cdef Numbers[MOST_VECTORS] numbers
    for at in range(cells.vectors):
        ends = greatest_words(cells.ends[at], splat_word(LOOK_BACK))
        sizes = where_words(equal(ends, cells.ends[at]), ends - cells.starts[at])
        load_numbers(cells.text, <uint32_t*>&ends, sizes, numbers + at)
    return read_doubles(numbers, cells.vectors, values)


cdef inline uint64_t hash_category_cells(
    CellLanes* cells, Text prefix, uint32_t seed, bint by_value, uint32_t* hashes, float* values
) noexcept nogil:
    """Store the feature of each cell after a prefix, and return a bit for each one passed over.

    The prefix's whole words are hashed once. Its last bytes then replace those before each cell.
    """
    cdef uint32_t lead = prefix.size % 4
    cdef uint32_t kept = ~0u << 8 * lead, tail = load_u32(prefix.start + prefix.size - lead) & ~kept
    cdef uint64_t unread = 0
    cdef Words[MOST_VECTORS][4] words
    cdef Words[MOST_VECTORS] sizes
    cdef Words seeded = splat_word(seed)
    for word in range(prefix.size // 4):
        whole = splat_word(load_u32(prefix.start + 4 * word))
        seeded = absorb(seeded, whole, splat_word(4), 0, True)
    for at in range(cells.vectors):
        sizes[at] = load_categories(cells, at, lead, by_value, words[at])
        words[at][0] = words[at][0] & splat_word(kept) | splat_word(tail)
        unread |= <uint64_t>lane_bits(equal(sizes[at], splat_word(0))) << at * LANES
    for at in range(cells.vectors):
        state = absorb_text(
            cells.text - lead, <uint32_t*>&cells.starts[at], words[at],
            sizes[at] + splat_word(lead), seeded, True,
        )
        store_words(hashes + at * LANES, avalanche(state ^ sizes[at] + splat_word(prefix.size)))
        store(values + at * LANES, splat(1))
    return unread


cdef inline inlined_words load_categories(
    CellLanes* cells, size_t at, uint32_t lead, bint by_value, Words* words
) noexcept nogil:
    """Load a vector of cells from `lead` bytes before their first that is not blank. Return their
    sizes, or 0 for any that is too long, or that `category_cell` or `by_value` might change."""
    cdef Words[4] ending
    while True:
        sizes = cells.ends[at] - cells.starts[at]
        load_text(cells.text - lead, <uint32_t*>&cells.starts[at], words)
        first = word_from(words, lead)
        is_padded = above(sizes, splat_word(0)) & is_blank(byte_of(first, 0))
        if not any_set(is_padded):
            break
        cells.starts[at] = cells.starts[at] + where_words(is_padded, splat_word(1))
    load_text(cells.text - 4, <uint32_t*>&cells.ends[at], ending)
    cdef Words last = ending[0], initial = first | splat_word(0x20)
    cdef Mask is_odd = (
        above(sizes, splat_word(LONGEST_IN_LANES - lead)) | is_blank(byte_of(last, 3))
        | has_byte(last, 2, c".") & has_byte(last, 3, c"0")
        | above(splat_word(5), sizes) & (has_byte(initial, 0, c"n") | has_byte(first, 0, c"#"))
        | above(splat_word(6), sizes) & has_byte(last | splat_word(0x20000000), 3, c"e")
        & (has_byte(initial, 0, c"t") | has_byte(initial, 0, c"f"))
    )
    if by_value:  # as in `may_be_respelled`
        is_odd = is_odd | above(sizes, splat_word(3)) & (
            has_byte(last, 1, c"+") | has_byte(first, 2, c":")
            | has_byte(word_from(words + 1, lead), 0, c"-")
        )
    return where_words(~is_odd, sizes)


cdef inline inlined_words word_from(const Words* words, uint32_t byte) noexcept nogil:
    return words[0] >> 8 * byte | shift_left(words[1], splat_word(32 - 8 * byte))


cdef inline inlined_words byte_of(Words word, int at) noexcept nogil:
    return word >> 8 * at & splat_word(0xff)


cdef inline Mask has_byte(Words word, int at, uint8_t byte) noexcept nogil:
    return equal(byte_of(word, at), splat_word(byte))


cdef inline Mask is_blank(Words byte) noexcept nogil:
    return above(splat_word(c" " + 1), byte)
