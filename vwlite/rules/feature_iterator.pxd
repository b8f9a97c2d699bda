# A FeatureIterator walks an example eight cells at a time, so a rule is written once, on vectors.
#
# The lanes of a step are eight features or, across classes, eight classes of one feature. A lane
# with nothing to do has the value 0 and repeats lane 0's cell, whose own store wins.

from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport inlined_bint, inlined_void, prefetch
from vwlite.core.lanes cimport (
    LANES, Lanes, any_repeat, choose_words, first_lanes, inlined_lanes, larger, load,
    load_fields, load_words, smaller, splat, splat_word, store, store_fields,
    store_words, sum_lanes, where,
)
from vwlite.rules.arithmetic cimport logistic_dloss
from vwlite.rules.losses cimport Loss
from vwlite.rules.example cimport Example, Update, clip


cdef struct FeatureIterator:
    size_t done  # features, this step's included
    size_t first  # the place that the lanes' places count from
    const uint32_t* places
    const uint32_t* ahead
    size_t offsets[LANES]  # of the cells last read; they stay in registers until they are written
    Lanes x


cdef inline inlined_bint advance(
    FeatureIterator* features, Example* example, bint writes
) noexcept nogil:
    """Go to the next step, if there is one. If the caller `writes`, a step ends before a
    repeated slot, so the second visit sees what the first one wrote."""
    cdef size_t at = features.done
    cdef const uint32_t* places = example.places + at
    features.first, features.ahead = 0, example.ahead + at
    if at < example.in_whole_steps:
        features.done += LANES
        features.places, features.x = places, load(example.values + at)
        return True
    if at >= example.count:
        return False
    if example.across_outputs:
        features.done += 1
        features.x = where(first_lanes(example.outputs), splat(example.values[at]))
        features.first, features.places = <size_t>places[0] + example.first_output, example.lanes
        return True
    cdef int lanes = min(example.count - at, <size_t>LANES)
    if writes and any_repeat(load_words(places)):
        lanes = count_distinct(places, lanes)
    features.done += lanes
    features.x = where(first_lanes(lanes), load(example.values + at))
    store_words(
        example.lanes, choose_words(first_lanes(lanes), load_words(places), splat_word(places[0]))
    )
    features.places = example.lanes
    return True


cdef inline int count_distinct(const uint32_t* places, int most) noexcept nogil:
    """Return how many places come before the first that repeats one of them."""
    for at in range(1, most):
        for earlier in range(at):
            if places[earlier] == places[at]:
                return at
    return most


cdef inline inlined_void read_cells(
    FeatureIterator* features, Example* example, void* cells, int stride
) noexcept nogil:
    """Fill a struct of `stride` Lanes, which is 4 or 8."""
    cdef const float* table = example.cells + features.first * stride
    for lane in range(LANES):
        features.offsets[lane] = <size_t>features.places[lane] * stride
    load_fields(table, features.offsets, <Lanes*>cells)
    if stride == 8:
        load_fields(table + 4, features.offsets, <Lanes*>cells + 4)


cdef inline inlined_void write_cells(
    FeatureIterator* features, Example* example, void* cells, int stride
) noexcept nogil:
    cdef float* table = example.cells + features.first * stride
    store_fields(table, features.offsets, <Lanes*>cells)
    if stride == 8:
        store_fields(table + 4, features.offsets, <Lanes*>cells + 4)


cdef inline inlined_void prefetch_ahead(
    const FeatureIterator* features, Example* example, int stride
) noexcept nogil:
    """Ask for cells that later examples will need. One walk over each example should do so."""
    if example.across_outputs:  # the same classes' cells, a cache line at a time
        for field in range(0, LANES * stride, 16):
            prefetch(example.cells + features.ahead[0] + example.first_output * stride + field)
    else:
        for lane in range(LANES):
            prefetch(example.cells + features.ahead[lane])


cdef inline inlined_lanes dot(Example* example, int stride) noexcept nogil:
    """Return the first field of each cell times its value, summed by lane."""
    if not example.across_outputs:
        return load(example.products)
    cdef Lanes total = splat(0)
    cdef Lanes[4] fields
    cdef size_t[LANES] offsets
    for at in range(LANES):
        offsets[at] = example.lanes[at] * stride
    for at in range(example.count):
        first = example.cells + (<size_t>example.places[at] + example.first_output) * stride
        if stride == 1:  # the lanes past the last class are not used
            fields[0] = load(first)
        else:
            load_fields(first, offsets, fields)
        total = total + fields[0] * splat(example.values[at])
    return total


cdef inline inlined_void put_totals(
    Example* example, Lanes sums, float base, float* totals
) noexcept nogil:
    """Turn sums by lane into one total for each output. `totals` has room for eight."""
    if example.across_outputs:
        store(totals, splat(base) + sums)
    else:
        totals[0] = base + sum_lanes(sums)


cdef inline inlined_lanes by_lane(Example* example, const float* by_output) noexcept nogil:
    """Give each lane the number of its output."""
    if example.across_outputs:
        return where(first_lanes(example.outputs), load(by_output))
    return splat(by_output[0])


cdef inline inlined_lanes weighted_dloss(
    Loss loss, Example* example, Update* update
) noexcept nogil:
    cdef float[LANES] dlosses
    cdef Lanes scores
    if example.across_outputs and loss.is_logistic:
        scores = smaller(splat(update.high), larger(splat(update.low), load(update.scores)))
        store(dlosses, splat(update.weight) * logistic_dloss(scores, load(update.labels)))
        return by_lane(example, dlosses)
    for output in range(example.outputs):
        dlosses[output] = update.weight * loss.dloss(
            clip(update.scores[output], update), update.labels[output]
        )
    return by_lane(example, dlosses)
