# A FeatureIterator walks an example eight cells at a time, so a rule is written once, on vectors.
#
# The lanes are eight features or, across classes, eight classes of one feature. It walks a copy of
# the cells, which the task stores afterwards. A second visit to a slot sees what the first wrote.

from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport inlined_bint, inlined_void, unlikely
from vwlite.core.lanes cimport (
    LANES, Lanes, choose, copy_vectors, first_lanes, inlined_lanes, larger, load, load_first_fields,
    mask_of, smaller, splat, store, sum_lanes, where,
)
from vwlite.rules.arithmetic cimport logistic_dloss, shrink
from vwlite.rules.losses cimport Loss
from vwlite.rules.example cimport (
    GATHERING_LANES, UPDATING_LANES, Example, Update, cell_of, clip, prefetch_lanes
)


cdef struct FeatureIterator:
    const Example* example
    size_t stride  # the Lanes in a struct of cells, which is 4 or 8
    size_t revisits_made
    const float* values  # of the next step
    const float* values_end
    Lanes* next_fields
    const float* cells
    const uint32_t* places_ahead  # or NULL, if this walk does not prefetch
    Lanes* fields  # of the step last read
    Lanes x


cdef inline FeatureIterator iterate(Example* example, int stride, bint writes) noexcept nogil:
    """Begin a walk. The first one that `writes` also asks for the cells of later examples."""
    cdef FeatureIterator features
    features.example, features.stride, features.revisits_made = example, stride, 0
    features.values, features.next_fields = example.step_values, <Lanes*>example.steps
    features.values_end = example.step_values + example.step_count * LANES
    features.cells = example.cells
    features.places_ahead = example.places_ahead if writes and not example.has_prefetched else NULL
    example.has_prefetched |= writes
    return features


cdef inline inlined_bint read_next(FeatureIterator* features, void* cells) noexcept nogil:
    """Fill a struct with the next step's cells, or return False if there are no more."""
    if not unlikely(features.values == features.values_end):
        if features.places_ahead:
            prefetch_lanes(
                features.cells, features.places_ahead, features.stride,
                GATHERING_LANES, GATHERING_LANES + UPDATING_LANES,
            )
            features.places_ahead += LANES
        features.fields, features.x = features.next_fields, load(features.values)
        features.next_fields += features.stride
        features.values += LANES
    elif unlikely(features.revisits_made < features.example.revisit_count):
        revisit = features.example.revisits + features.revisits_made
        features.fields = <Lanes*>features.example.steps + revisit.step * features.stride
        features.x, features.revisits_made = load(revisit.x), features.revisits_made + 1
    else:
        return False
    copy_vectors(cells, features.fields, features.stride)
    return True


cdef inline inlined_void write_back(FeatureIterator* features, void* cells) noexcept nogil:
    if not unlikely(features.revisits_made):
        copy_vectors(features.fields, cells, features.stride)
        return
    lanes = mask_of(features.example.revisits[features.revisits_made - 1].lanes)
    for field in range(features.stride):
        features.fields[field] = choose(lanes, (<Lanes*>cells)[field], features.fields[field])


cdef inline inlined_void put_dots(
    Example* example, int stride, float base, float* totals, float gravity
) noexcept nogil:
    """Total each weight times its value, as `put_totals` does, after shrinking it by `gravity`."""
    cdef Lanes total = splat(0)
    cdef size_t at
    if example.across_outputs:
        for at in range(example.count):
            weights = load_first_fields(cell_of(example, at, 0, stride), stride)
            weights = shrink(weights, splat(gravity)) if gravity else weights
            total = total + weights * splat(example.values[at])
    elif gravity:
        for at in range(0, example.count, 8):
            present = first_lanes(min(example.count - at, <size_t>LANES))
            x = where(present, load(example.values + at))
            total = total + shrink(load(example.step_weights + at), splat(gravity)) * x
    else:
        totals[0] = base + example.dot
        return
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
