# A FeatureIterator walks an example eight cells at a time, so a rule is written once, on vectors.
#
# The lanes of a step are eight features or, across classes, eight classes of one feature. A lane
# with nothing to do has the value 0 and repeats lane 0's cell, whose own store wins.

from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport inlined_bint, inlined_uint32, inlined_void, prefetch
from vwlite.core.lanes cimport (
    LANES, Lanes, any_repeat, choose_words, first_lanes, inlined_lanes, larger, load,
    load_fields, load_words, smaller, splat, splat_word, store, store_fields,
    store_words, sum_lanes, where,
)
from vwlite.rules.arithmetic cimport logistic_dloss
from vwlite.rules.losses cimport Loss
from vwlite.rules.example cimport Example, Update, clip


cdef struct FeatureIterator:
    Example* example
    int stride  # the Lanes in a struct of cells, which is 4 or 8
    bint writes
    bint prefetches
    size_t done  # features, this step's included
    float* cells  # from which the offsets count
    size_t offsets[LANES]  # of the cells last read; they stay in registers until they are written
    Lanes x


cdef inline FeatureIterator iterate(Example* example, int stride, bint writes) noexcept nogil:
    """Begin a walk. The first one that `writes` also asks for the cells of later examples."""
    cdef FeatureIterator features
    features.example, features.stride, features.writes, features.done = example, stride, writes, 0
    features.prefetches = writes and not example.has_prefetched
    example.has_prefetched |= writes
    return features


cdef inline inlined_bint read_next(FeatureIterator* features, void* cells) noexcept nogil:
    """Fill a struct with the next step's cells, or return False if there are no more."""
    if features.done >= features.example.count:
        return False
    if features.prefetches:
        prefetch_ahead(features.example, features.done, features.stride)
    cdef const uint32_t* places = advance(features, features.example)
    for lane in range(LANES):
        features.offsets[lane] = <size_t>places[lane] * features.stride
    load_fields(features.cells, features.offsets, <Lanes*>cells)
    if features.stride == 8:
        load_fields(features.cells + 4, features.offsets, <Lanes*>cells + 4)
    return True


cdef inline inlined_void write_back(FeatureIterator* features, void* cells) noexcept nogil:
    store_fields(features.cells, features.offsets, <Lanes*>cells)
    if features.stride == 8:
        store_fields(features.cells + 4, features.offsets, <Lanes*>cells + 4)


cdef inline inlined_uint32* advance(FeatureIterator* features, Example* example) noexcept nogil:
    """Take a step, and return its places. In a walk that writes, a step ends before a repeated
    slot, so the second visit sees what the first one wrote."""
    cdef size_t at = features.done
    cdef const uint32_t* places = example.places + at
    features.cells = example.cells
    if at < example.in_whole_steps:
        features.done, features.x = at + LANES, load(example.values + at)
        return <uint32_t*>places
    if example.across_outputs:
        features.done += 1
        features.x = where(first_lanes(example.outputs), splat(example.values[at]))
        features.cells += (<size_t>places[0] + example.first_output) * features.stride
        return example.lanes
    cdef int lanes = min(example.count - at, <size_t>LANES)
    if features.writes and any_repeat(load_words(places)):
        lanes = count_distinct(places, lanes)
    features.done, features.x = at + lanes, where(first_lanes(lanes), load(example.values + at))
    store_words(
        example.lanes, choose_words(first_lanes(lanes), load_words(places), splat_word(places[0]))
    )
    return example.lanes


cdef inline int count_distinct(const uint32_t* places, int most) noexcept nogil:
    """Return how many places come before the first that repeats one of them."""
    for at in range(1, most):
        for earlier in range(at):
            if places[earlier] == places[at]:
                return at
    return most


cdef inline inlined_void prefetch_ahead(Example* example, size_t at, int stride) noexcept nogil:
    if example.across_outputs:  # the same classes' cells, a cache line at a time
        for field in range(0, LANES * stride, 16):
            prefetch(example.cells + example.ahead[at] + example.first_output * stride + field)
    else:
        for lane in range(LANES):
            prefetch(example.cells + example.ahead[at + lane])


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
    if example.across_outputs and loss.is_logistic:
        scores = larger(splat(update.limits.low), load(update.scores))
        scores = smaller(splat(update.limits.high), scores)
        store(dlosses, splat(update.weight) * logistic_dloss(scores, load(update.labels)))
        return by_lane(example, dlosses)
    for output in range(example.outputs):
        dlosses[output] = update.weight * loss.dloss(
            clip(update.scores[output], update.limits), update.labels[output]
        )
    return by_lane(example, dlosses)
