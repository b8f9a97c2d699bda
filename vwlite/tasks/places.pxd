# Finding the cells of an example, listing them as steps, and gathering them.
#
# In a keyed table, each offset starts as its slot's *home*, which is arithmetic. The cells that are
# loaded for scoring hold their own keys, so one comparison finds the *strays*, which lie elsewhere.

from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones, inlined_bint, prefetch, trailing_zeros
from vwlite.core.lanes cimport (
    LANES, Lanes, Words, any_repeat, as_mask, as_words, choose, choose_words, equal, inlined_words,
    lane_bits, lane_numbers, load, load_field, load_fields, load_words, splat, splat_word, store,
    store_offsets, store_words,
)
from vwlite.core.table cimport KEYED, LOOKAHEAD, WIDEST_CELL, WeightTable
from vwlite.rules.example cimport Example, Step


cdef inline inlined_bint gather(
    WeightTable table, Example* example, const uint32_t* places, size_t stride
) except -1 nogil:
    """Fill the example's steps, gather their cells, and multiply the weights by the values. Return
    False if the cells moved, as a new slot can make them."""
    cdef bint is_keyed = table.layout == KEYED, repeats = False
    cdef Words multiplier = splat_word(table.keyed.multiplier if is_keyed else 1)
    cdef int shift = table.keyed.shift if is_keyed else 0
    cdef int size_bits = trailing_zeros(stride) + table.key_bits
    cdef Words past_end = lane_numbers() - splat_word(example.count)  # negative for a feature
    cdef Lanes total = splat(0)
    cdef Lanes* fields = <Lanes*>example.gathered
    cdef const float* values = example.values
    cdef Step* step = example.steps
    for _ in range(example.step_count):
        present = as_mask(past_end)
        wanted = choose_words(present, load_words(places), splat_word(places[0]))
        store_offsets(step.offsets, wanted * multiplier >> shift, size_bits)
        store_words(step.ahead, load_words(places + LOOKAHEAD) * multiplier >> shift << size_bits)
        keys = load_cells(table, step.offsets, fields, stride)
        if is_keyed and (strays := lane_bits(present & ~equal(keys, wanted))):
            if not place_strays(table, places, step.offsets, strays, example.is_learned, stride):
                return False
            if strays & 1:  # the spare lanes follow lane 0
                for lane in range(count_ones(lane_bits(present)), LANES):
                    step.offsets[lane] = step.offsets[0]
            load_cells(table, step.offsets, fields, stride)
        x = choose(present, load(values), splat(0))
        store(step.x, x)
        total = total + fields[0] * x
        prefetch(values + LOOKAHEAD)
        prefetch(places + 2 * LOOKAHEAD)
        if example.is_learned:  # and the rule prefetches, while it waits for its arithmetic
            repeats |= any_repeat(choose_words(present, wanted, ~past_end))
        else:
            for lane in range(LANES):
                prefetch(table.cells + step.ahead[lane])
        places, values, past_end = places + LANES, values + LANES, past_end + splat_word(LANES)
        step, fields = step + 1, fields + WIDEST_CELL
    store(example.products, total)
    example.distinct_steps = NULL if repeats else example.steps
    return True


cdef inline inlined_words load_cells(
    WeightTable table, const size_t* offsets, Lanes* fields, size_t stride
) noexcept nogil:
    """Load eight cells, and return their keys: in a spare field, or else just after the cell."""
    cdef Lanes[4] first_four
    if stride == 1 and not table.key_bits:  # a wider load could straddle two cache lines
        fields[0] = load_field(table.cells, offsets)
        return splat_word(0)
    load_fields(table.cells, offsets, &first_four[0] if stride == 1 else fields)
    if stride == 1:  # a bare weight and its key come in one load
        fields[0] = first_four[0]
        return as_words(first_four[1])
    if stride > 4:
        load_fields(table.cells + 4, offsets, fields + 4)
    keys = load_field(table.cells + stride, offsets) if table.key_bits else fields[stride - 1]
    return as_words(keys)


cdef inline inlined_bint place_strays(
    WeightTable table, const uint32_t* slots, size_t* offsets, uint32_t strays, bint creates,
    size_t stride,
) except -1 nogil:
    """Give the strays their offsets. Return False if the cells moved."""
    cdef const uint32_t* keys = table.keyed.words + table.keyed.key_word
    cdef const float* cells = table.cells
    cdef uint32_t multiplier = table.keyed.multiplier
    while strays:
        at = trailing_zeros(strays)
        offsets[at] ^= stride << table.key_bits  # the first step of a search finds most
        if keys[offsets[at]] != slots[at]:
            offsets[at] = <size_t>table.sparse_place(slots[at], creates) * stride
            if table.cells != cells or table.keyed.multiplier != multiplier:
                return False
        strays &= strays - 1
    return True


cdef inline int separate_repeats(Example* example, Buffer room) except -1 nogil:
    """List the example's steps again, ending each before a slot that it has already."""
    cdef Step* step = NULL
    cdef size_t first = 0
    room.size = 0
    for at in range(example.count):
        given = example.steps + at // LANES
        same = lane_bits(equal(load_words(example.slots + first), splat_word(example.slots[at])))
        if step == NULL or trailing_zeros(same) != at - first:  # a repeat, or a ninth feature
            step, first = <Step*>room.extend(sizeof(Step)), at
            for lane in range(LANES):
                step.offsets[lane], step.x[lane] = given.offsets[at % LANES], 0
            store_words(step.ahead, load_words(given.ahead))
        step.offsets[at - first], step.x[at - first] = given.offsets[at % LANES], example.values[at]
    example.distinct_steps = <Step*>room.data
    example.distinct_step_count = room.size // sizeof(Step)


cdef inline int place_rows(
    WeightTable table, const uint32_t* slots, uint32_t* places, size_t count, bint create
) except -1 nogil:
    """Look up slots in a packed table. They must be the first of their rows."""
    cdef int output_bits = table.output_bits
    for at in range(count):
        table.index.prefetch_key(slots[at + LOOKAHEAD // 2] >> output_bits)
        row = slots[at] >> output_bits
        places[at] = (table.index.add(row) if create else table.index.find(row)) << output_bits
