# Finding and gathering the cells of an example.
#
# In a keyed table, each place starts as its slot's *home*, which is arithmetic. The cells that are
# loaded for scoring hold their own keys, so one comparison finds the *strays*, which lie elsewhere.

from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport inlined_bint, inlined_void, prefetch, trailing_zeros
from vwlite.core.lanes cimport (
    LANES, Lanes, Words, any_repeat, as_words, equal, first_lanes, inlined_words, lane_bits, load,
    load_field, load_fields, load_words, splat, splat_word, store, store_words, where,
)
from vwlite.core.table cimport KEYED, LOOKAHEAD, WIDEST_CELL, WeightTable
from vwlite.rules.example cimport Example


cdef enum:
    PREFETCH_DISTANCE = 16


cdef inline inlined_void list_homes(
    WeightTable table, const uint32_t* slots, size_t count, uint32_t scale, uint32_t* homes
) noexcept nogil:
    """Write each home times `scale`. In a table that is not keyed, a place is its own home."""
    cdef bint is_keyed = table.layout == KEYED
    cdef Words multiplier = splat_word(table.keyed.multiplier if is_keyed else 1)
    cdef int shift = table.keyed.shift if is_keyed else 0
    cdef int scale_bits = trailing_zeros(scale) + table.key_bits
    cdef size_t at = 0
    while at < count:
        store_words(homes + at, load_words(slots + at) * multiplier >> shift << scale_bits)
        at += LANES


cdef inline inlined_bint gather(
    WeightTable table, Example* example, uint32_t* places, size_t stride
) except -1 nogil:
    """Correct the places, multiply the weights by the values, and fill `example.gathered`. Return
    False if the cells moved, as a new slot can make them."""
    cdef const uint32_t* slots = example.slots
    cdef const float* values = example.values
    cdef Lanes* fields = <Lanes*>example.gathered
    cdef Lanes total = splat(0)
    cdef size_t at = 0, count = example.count
    cdef bint is_keyed = table.layout == KEYED, is_learned = example.is_learned, repeats = False
    while at < count:
        present = first_lanes(min(count - at, <size_t>LANES))
        keys = load_cells(table, places + at, fields, stride)
        if is_keyed and (strays := lane_bits(present & ~equal(keys, load_words(slots + at)))):
            if not place_strays(table, slots + at, places + at, strays, is_learned, stride):
                return False
            load_cells(table, places + at, fields, stride)
        total = total + where(present, fields[0] * load(values + at))
        prefetch(values + at + LOOKAHEAD)
        prefetch(slots + at + 2 * LOOKAHEAD)
        if is_learned:  # and the rule prefetches, while it waits for its arithmetic
            repeats |= any_repeat(load_words(places + at))
        else:
            for lane in range(LANES):
                prefetch(table.cells + example.ahead[at + lane])
        at, fields = at + LANES, fields + WIDEST_CELL
    store(example.products, total)
    example.in_whole_steps = 0 if repeats else count - count % LANES
    return True


cdef inline inlined_words load_cells(
    WeightTable table, const uint32_t* places, Lanes* fields, size_t stride
) noexcept nogil:
    """Load eight cells, and return their keys: in a spare field, or else just after the cell."""
    cdef size_t[LANES] offsets
    cdef Lanes[4] first_four
    for lane in range(LANES):
        offsets[lane] = places[lane] * stride
    load_fields(table.cells, offsets, &first_four[0] if stride == 1 else fields)
    if stride == 1:  # a bare weight and its key come in one load
        fields[0] = first_four[0]
        return as_words(first_four[1])
    if stride > 4:
        load_fields(table.cells + 4, offsets, fields + 4)
    keys = load_field(table.cells + stride, offsets) if table.key_bits else fields[stride - 1]
    return as_words(keys)


cdef inline inlined_bint place_strays(
    WeightTable table, const uint32_t* slots, uint32_t* places, uint32_t strays, bint creates,
    size_t stride,
) except -1 nogil:
    """Give the strays their places. Return False if the cells moved."""
    cdef const uint32_t* keys = table.keyed.words + table.keyed.key_word
    cdef const float* cells = table.cells
    cdef uint32_t step, key_bits = table.key_bits, multiplier = table.keyed.multiplier
    while strays:
        at = trailing_zeros(strays)
        slot, home = slots[at], places[at]
        step = (  # the first three steps of a search, at once, find nearly all
            (keys[(home ^ 1 << key_bits) * stride] == slot)
            + 2 * <uint32_t>(keys[(home ^ 2 << key_bits) * stride] == slot)
            + 3 * <uint32_t>(keys[(home ^ 3 << key_bits) * stride] == slot)
        )
        if step:
            places[at] = home ^ step << key_bits
        else:
            places[at] = table.sparse_place(slot, creates)
            if table.cells != cells or table.keyed.multiplier != multiplier:
                return False
        strays &= strays - 1
    return True


cdef inline int place_rows(
    WeightTable table, const uint32_t* slots, uint32_t* places, size_t count, bint create
) except -1 nogil:
    """Look up slots in a packed table. They must be the first of their rows."""
    cdef int output_bits = table.output_bits
    for at in range(count):
        table.index.prefetch_key(slots[at + PREFETCH_DISTANCE] >> output_bits)
        row = slots[at] >> output_bits
        places[at] = (table.index.add(row) if create else table.index.find(row)) << output_bits
