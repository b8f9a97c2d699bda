# Finding and gathering the cells of some slots.
#
# In a keyed table, each place starts as its slot's home, which is arithmetic, and cells are
# prefetched by that. Just before they are scored, the cells' own keys show which places are wrong.

from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.bytes cimport (
    inlined_bint, inlined_int, inlined_uint64, inlined_void, prefetch, trailing_zeros
)
from vwlite.core.lanes cimport (
    LANES, Lanes, Words, any_repeat, as_words, equal, lane_bits, load_field, load_fields,
    load_words, splat_word, store_words,
)
from vwlite.core.table cimport KEYED, LOOKAHEAD, WIDEST_CELL, WeightTable
from vwlite.rules.example cimport Example
from vwlite.tasks.window cimport Window


cdef enum:
    PREFETCH_DISTANCE = 16
    CHECKED_TOGETHER = 64  # places
    CACHE_LINE = 16  # floats


cdef inline inlined_int find_and_gather(
    WeightTable table, Example* example, Window* window, size_t first, size_t stride
) except -1 nogil:
    if table.layout == KEYED:
        check_places(table, window, first, first + example.count, stride)
    example.cells = table.cells
    gather(example, stride)


cdef inline inlined_int check_places(
    WeightTable table, Window* window, size_t first, size_t end, size_t stride
) except -1 nogil:
    """Make an example's places right, and some of those after it."""
    cdef size_t at = window.checked
    while at < end or window.rebuilds != table.keyed.rebuilds:
        if window.rebuilds != table.keyed.rebuilds:
            place_at_homes(table, window.slots + first, window.places + first, window.end - first)
            at, window.rebuilds = first, table.keyed.rebuilds
            window.strays = find_strays(table, window, first, stride)
        strays = window.strays
        window.strays = find_strays(table, window, at + CHECKED_TOGETHER, stride)
        if not place_strays(table, window, at, strays, stride):
            table.follow_storage()
        at += CHECKED_TOGETHER
    window.checked = at


cdef inline void place_at_homes(
    WeightTable table, const uint32_t* slots, uint32_t* places, size_t count
) noexcept nogil:
    cdef Words multiplier = splat_word(table.keyed.multiplier)
    cdef int shift = table.keyed.shift, key_bits = table.key_bits
    cdef size_t at = 0
    while at < count:
        store_words(places + at, load_words(slots + at) * multiplier >> shift << key_bits)
        at += LANES


cdef inline inlined_uint64 find_strays(
    WeightTable table, const Window* window, size_t first, size_t stride
) noexcept nogil:
    """Return a bit for each of a few homes that has another key. There is no branch on the keys,
    since it could not be predicted."""
    if first >= window.end:
        return 0
    cdef const uint32_t* slots = window.slots + first
    cdef const uint32_t* places = window.places + first
    cdef const float* keys = table.cells + table.keyed.key_word
    cdef size_t[LANES] offsets
    cdef uint64_t strays = 0
    cdef uint32_t lane, at = 0, count = min(window.end - first, <size_t>CHECKED_TOGETHER)
    while at < count:
        for lane in range(LANES):
            offsets[lane] = places[at + lane] * stride
        strays |= <uint64_t>lane_bits(
            ~equal(as_words(load_field(keys, offsets)), load_words(slots + at))
        ) << at
        at += LANES
    left = strays = strays & <uint64_t>-1 >> 64 - count
    while left and 4 * table.keyed.entry_words > CACHE_LINE:  # the search will need another line
        prefetch(table.cells + (places[trailing_zeros(left)] * stride ^ CACHE_LINE))
        left &= left - 1
    return strays


cdef inline inlined_bint place_strays(
    WeightTable table, const Window* window, size_t first, uint64_t strays, size_t stride
) except -1 nogil:
    """Give the strays their places. Return False if the cells moved."""
    cdef const uint32_t* slots = window.slots + first
    cdef uint32_t* places = window.places + first
    cdef const uint32_t* keys = table.keyed.words + table.keyed.key_word
    cdef size_t rebuilds = table.keyed.rebuilds
    cdef uint32_t at, step, key_bits = table.key_bits
    cdef uint64_t left = strays
    while left:  # the first three steps of a search, at once, find nearly all
        at = trailing_zeros(left)
        slot, home = slots[at], places[at]
        step = (
            (keys[(home ^ 1 << key_bits) * stride] == slot)
            + 2 * <uint32_t>(keys[(home ^ 2 << key_bits) * stride] == slot)
            + 3 * <uint32_t>(keys[(home ^ 3 << key_bits) * stride] == slot)
        )
        places[at] = home ^ step << key_bits
        strays ^= <uint64_t>(step != 0) << at
        left &= left - 1
    while strays:
        at = trailing_zeros(strays)
        entry = table.keyed.add(slots[at]) if window.creates else table.keyed.search(slots[at])
        if table.keyed.rebuilds != rebuilds:
            return False
        places[at] = entry << key_bits
        strays &= strays - 1
    return True


cdef inline inlined_void gather(Example* example, size_t stride) noexcept nogil:
    """Fill `example.gathered`, and ask for the cells that later examples will need."""
    cdef Lanes* fields = <Lanes*>example.gathered
    cdef const uint32_t* places = example.places
    cdef const uint32_t* end = places + example.count
    cdef const float* cells = example.cells
    cdef bint is_learned = example.is_learned, repeats = False
    cdef size_t[LANES] offsets
    while places < end:
        prefetch(example.values + (places - example.places) + LOOKAHEAD)
        for lane in range(LANES):
            offsets[lane] = places[lane] * stride
            prefetch(cells + places[LOOKAHEAD + lane] * stride)
        if is_learned:
            load_fields(cells, offsets, fields)
            if stride > 4:
                load_fields(cells + 4, offsets, fields + 4)
            repeats |= any_repeat(load_words(places))
        else:
            fields[0] = load_field(cells, offsets)
        places, fields = places + LANES, fields + WIDEST_CELL
    example.may_repeat = repeats


cdef inline int place_rows(
    WeightTable table, const uint32_t* slots, uint32_t* places, size_t count, bint create
) except -1 nogil:
    """Look up slots in a packed table. They must be the first of their rows."""
    cdef int output_bits = table.output_bits
    for at in range(count):
        table.index.prefetch_key(slots[at + PREFETCH_DISTANCE] >> output_bits)
        row = slots[at] >> output_bits
        places[at] = (table.index.add(row) if create else table.index.find(row)) << output_bits
