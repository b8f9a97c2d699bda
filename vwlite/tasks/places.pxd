# Finding the cells of an example, listing them as steps, and gathering them.
#
# In a keyed table, each offset starts as its slot's *home*, which is arithmetic. The cells that are
# loaded for scoring hold their own keys, so one comparison finds the *strays*, which lie elsewhere.

from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport inlined_bint, prefetch, trailing_zeros, unlikely
from vwlite.core.hash_table cimport HashTable
from vwlite.core.lanes cimport (
    LANES, Lanes, Words, any_bit, as_words, choose_words, equal, first_lanes, inlined_words,
    lane_bits, lane_numbers, likely_repeats, load, load_field, load_fields, load_words, splat,
    splat_word, store, store_offsets, store_words, sum_lanes, where,
)
from vwlite.core.table cimport KEYED, LOOKAHEAD, WIDEST_CELL, WeightTable
from vwlite.rules.example cimport Example, Step


cdef inline inlined_bint gather(
    WeightTable table, Example* example, size_t stride, bint has_key_cells
) except -1 nogil:
    """Fill the example's steps, gather their cells, and multiply the weights by the values. Return
    False if the table had to be rebuilt for a new slot."""
    cdef bint is_keyed = table.layout == KEYED, is_learned = example.is_learned
    cdef Words multiplier = splat_word(table.keyed.multiplier if is_keyed else 1)
    cdef int shift = table.keyed.shift if is_keyed else 0
    cdef int size_bits = trailing_zeros(stride) + has_key_cells
    cdef uint32_t all_at_home = 0xff if is_keyed else 0
    cdef Words repeats = splat_word(0)
    cdef Lanes total = splat(0)
    cdef Lanes* fields = <Lanes*>example.gathered
    cdef const float* cells = table.cells
    cdef const float* values = example.values
    cdef const uint32_t* places = example.places
    cdef Step* step = example.steps
    cdef Py_ssize_t left = example.count
    while left > 0:
        x, wanted = load(values), load_words(places)
        distinct = wanted
        if left < LANES:
            present = first_lanes(left)
            x, wanted = where(present, x), choose_words(present, wanted, splat_word(places[0]))
            distinct = choose_words(present, wanted, ~lane_numbers())
        store(step.x, x)
        store_offsets(step.offsets, wanted * multiplier >> shift, size_bits)
        store_words(step.ahead, load_words(places + LOOKAHEAD) * multiplier >> shift << size_bits)
        prefetch(values + LOOKAHEAD)
        prefetch(places + 2 * LOOKAHEAD)
        if is_learned:  # and the rule prefetches, while it waits for its arithmetic
            repeats = repeats | likely_repeats(distinct)
        else:
            for lane in range(LANES):
                prefetch(cells + step.ahead[lane])
        keys = load_cells(cells, step.offsets, fields, stride, has_key_cells)
        if unlikely(strays := ~lane_bits(equal(keys, wanted)) & all_at_home):
            if not place_strays(table.keyed, example, places, step, strays, left, size_bits):
                return False
            load_cells(cells, step.offsets, fields, stride, has_key_cells)
        total = total + fields[0] * x
        places, values, left = places + LANES, values + LANES, left - LANES
        step, fields = step + 1, fields + WIDEST_CELL
    example.dot = sum_lanes(total)
    example.distinct_steps = NULL if any_bit(repeats) else example.steps
    return True


cdef inline inlined_words load_cells(
    const float* cells, const size_t* offsets, Lanes* fields, size_t stride, bint has_key_cells
) noexcept nogil:
    """Load eight cells, and return their keys: in a spare field, or else just after the cell."""
    cdef Lanes[4] first_four
    if stride == 1 and not has_key_cells:  # a wider load could straddle two cache lines
        fields[0] = load_field(cells, offsets)
        return splat_word(0)
    load_fields(cells, offsets, &first_four[0] if stride == 1 else fields)
    if stride == 1:  # a bare weight and its key come in one load
        fields[0] = first_four[0]
        return as_words(first_four[1])
    if stride > 4:
        load_fields(cells + 4, offsets, fields + 4)
    return as_words(load_field(cells + stride, offsets) if has_key_cells else fields[stride - 1])


cdef inline inlined_bint place_strays(
    HashTable keyed, const Example* example, const uint32_t* slots, Step* step, uint32_t strays,
    size_t count, int size_bits,
) except -1 nogil:
    """Give the strays their offsets, or rebuild the table and return False."""
    while strays:
        lane = trailing_zeros(strays)
        slot = slots[lane if <size_t>lane < count else 0]
        at = keyed.search(slot)
        if example.is_learned and not keyed.claim(at, slot):
            keyed.make_room()
            return False
        step.offsets[lane] = <size_t>at << size_bits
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
