# A FeatureIterator walks an example eight cells at a time, so a rule is written once, on vectors.
#
# The lanes are eight features or, across classes, eight classes of one feature. A walk that writes
# never has a slot twice in one step, so the second visit sees what the first one wrote.

from vwlite.core.bytes cimport inlined_bint, inlined_void, prefetch
from vwlite.core.lanes cimport (
    LANES, Lanes, as_mask, first_lanes, inlined_lanes, larger, load, load_fields, load_first_fields,
    load_words, smaller, splat, store, store_fields, sum_lanes, where,
)
from vwlite.rules.arithmetic cimport logistic_dloss
from vwlite.rules.losses cimport Loss
from vwlite.rules.example cimport Example, Step, Update, clip


cdef struct FeatureIterator:
    Example* example
    int stride  # the Lanes in a struct of cells, which is 4 or 8
    bint prefetches
    const Step* step  # the next, or NULL across outputs
    size_t left  # steps
    float* cells  # from which the offsets count
    size_t offsets[LANES]  # of the cells last read; they stay in registers until they are written
    Lanes x


cdef inline FeatureIterator iterate(Example* example, int stride, bint writes) noexcept nogil:
    """Begin a walk. The first one that `writes` also asks for the cells of later examples."""
    cdef FeatureIterator features
    features.example, features.stride = example, stride
    features.step = example.distinct_steps if writes else example.steps
    features.left = example.distinct_step_count if writes else example.step_count
    features.prefetches = writes and not example.has_prefetched
    example.has_prefetched |= writes
    return features


cdef inline inlined_bint read_next(FeatureIterator* features, void* cells) noexcept nogil:
    """Fill a struct with the next step's cells, or return False if there are no more."""
    if features.left == 0:
        return False
    offsets = next_features(features) if features.step else next_classes(features)
    features.left -= 1
    for lane in range(LANES):
        features.offsets[lane] = offsets[lane]
    load_fields(features.cells, features.offsets, <Lanes*>cells)
    if features.stride == 8:
        load_fields(features.cells + 4, features.offsets, <Lanes*>cells + 4)
    return True


cdef inline inlined_void write_back(FeatureIterator* features, void* cells) noexcept nogil:
    store_fields(features.cells, features.offsets, <Lanes*>cells)
    if features.stride == 8:
        store_fields(features.cells + 4, features.offsets, <Lanes*>cells + 4)


cdef inline const size_t* next_features(FeatureIterator* features) noexcept nogil:
    cdef const Step* step = features.step
    features.cells, features.x, features.step = features.example.cells, load(step.x), step + 1
    if features.prefetches:
        for lane in range(3, LANES):
            prefetch(features.cells + step.ahead[lane])
    return step.offsets


cdef inline const size_t* next_classes(FeatureIterator* features) noexcept nogil:
    cdef Example* example = features.example
    cdef size_t at = example.count - features.left
    features.cells = example.cells + <size_t>example.places[at] * features.stride
    features.x = where(as_mask(load_words(example.lanes_used)), splat(example.values[at]))
    if features.prefetches:
        for field in range(0, LANES * features.stride, 16):  # a cache line at a time
            prefetch(example.cells + <size_t>example.places_ahead[at] * features.stride + field)
    return example.lane_offsets


cdef inline inlined_void put_dots(
    Example* example, int stride, float base, float* totals
) noexcept nogil:
    """Total the first field of each cell times its value, as `put_totals` does."""
    if not example.across_outputs:
        totals[0] = base + example.dot
        return
    cdef Lanes total = splat(0)
    for at in range(example.count):
        weights = load_first_fields(example.cells + <size_t>example.places[at] * stride, stride)
        total = total + weights * splat(example.values[at])
    put_totals(example, total, base, totals)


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
    if not example.across_outputs:
        return splat(dloss_of(loss, update, 0))
    if loss.is_logistic:
        scores = larger(splat(update.limits.low), load(update.scores))
        scores = smaller(splat(update.limits.high), scores)
        store(dlosses, splat(update.weight) * logistic_dloss(scores, load(update.labels)))
        return by_lane(example, dlosses)
    for output in range(example.outputs):
        dlosses[output] = dloss_of(loss, update, output)
    return by_lane(example, dlosses)


cdef inline float dloss_of(Loss loss, const Update* update, int output) noexcept nogil:
    score = clip(update.scores[output], update.limits)
    return update.weight * loss.dloss(score, update.labels[output])
