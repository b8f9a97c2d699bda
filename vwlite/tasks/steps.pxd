# Listing the cells of an example with one output as steps, and gathering them.

from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport inlined_void, prefetch, trailing_zeros
from vwlite.core.lanes cimport (
    LANES, Lanes, Words, any_bit, choose_words, equal, first_lanes, lane_bits, lane_numbers,
    likely_repeats, load, load_field, load_fields, load_words, splat, splat_word, store,
    store_offsets, store_words, sum_lanes, where,
)
from vwlite.core.table cimport WIDEST_CELL
from vwlite.rules.example cimport LOOKAHEAD, Example, Step


cdef enum:
    LEAD = 128  # features that take as long to learn as memory takes to answer


cdef inline inlined_void gather(Example* example, size_t stride) noexcept nogil:
    """Fill the example's steps, gather their cells, and multiply the weights by the values."""
    cdef bint is_learned = example.is_learned
    cdef int size_bits = trailing_zeros(stride)
    cdef Words repeats = splat_word(0)
    cdef Lanes total = splat(0)
    cdef Lanes* fields = <Lanes*>example.gathered
    cdef const float* cells = example.cells
    cdef const float* values = example.values
    cdef const uint32_t* places = example.places
    cdef Step* step = example.steps
    cdef Py_ssize_t at = 0, count = example.count
    # A whole example is gathered at once, so its last cell must be asked for before its first is due.
    cdef const uint32_t* ahead = places + min(count + LEAD, <Py_ssize_t>LOOKAHEAD - LANES)
    while at < count:
        x, wanted = load(values + at), load_words(places + at)
        distinct = wanted
        if count - at < LANES:
            present = first_lanes(count - at)
            x, wanted = where(present, x), choose_words(present, wanted, splat_word(places[at]))
            distinct = choose_words(present, wanted, ~lane_numbers())
        store(step.x, x)
        store_offsets(step.offsets, wanted, size_bits)
        store_words(step.ahead, load_words(ahead + at) << size_bits)
        prefetch(values + at + LEAD)
        prefetch(ahead + at + LEAD)
        if is_learned:  # and the rule prefetches, while it waits for its arithmetic
            repeats = repeats | likely_repeats(distinct)
            for lane in range(3):
                prefetch(cells + step.ahead[lane])
        else:
            for lane in range(LANES):
                prefetch(cells + step.ahead[lane])
        if stride == 1:
            fields[0] = load_field(cells, step.offsets)
        for field in range(0, stride // 4 * 4, 4):
            load_fields(cells + field, step.offsets, fields + field)
        total = total + fields[0] * x
        at, step, fields = at + LANES, step + 1, fields + WIDEST_CELL
    example.dot = sum_lanes(total)
    example.distinct_steps = NULL if any_bit(repeats) else example.steps


cdef inline float dot(const float* weights, const float* values, size_t count) noexcept nogil:
    """Add up the products in the order that `gather` does."""
    cdef size_t at, whole = count - count % LANES
    cdef Lanes total = splat(0)
    for at in range(0, whole, 8):
        total = total + load(weights + at) * load(values + at)
    rest = load(weights + whole) * load(values + whole)
    return sum_lanes(total + where(first_lanes(count - whole), rest))


cdef inline int separate_repeats(Example* example, Buffer room) except -1 nogil:
    """List the example's steps again, ending each before a slot that it has already."""
    cdef Step* step = NULL
    cdef size_t first = 0
    room.size = 0
    for at in range(example.count):
        given = example.steps + at // LANES
        same = lane_bits(equal(load_words(example.places + first), splat_word(example.places[at])))
        if step == NULL or trailing_zeros(same) != at - first:  # a repeat, or a ninth feature
            step, first = <Step*>room.extend(sizeof(Step)), at
            for lane in range(LANES):
                step.offsets[lane], step.x[lane] = given.offsets[at % LANES], 0
            store_words(step.ahead, load_words(given.ahead))
        step.offsets[at - first], step.x[at - first] = given.offsets[at % LANES], example.values[at]
    example.distinct_steps = <Step*>room.data
    example.distinct_step_count = room.size // sizeof(Step)
