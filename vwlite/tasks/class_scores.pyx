"""The probabilities and the order of an example's classes, from their scores."""

from libc.float cimport FLT_MAX
from libc.math cimport INFINITY

from vwlite.core.lanes cimport (
    LANES, Lanes, Mask, absolute, choose, first_lanes, first_reaching, greater, larger, load,
    smaller, splat, store, sum_lanes, where,
)
from vwlite.rules.arithmetic cimport exponential


cdef void put_probabilities(
    float* out, const float* scores, size_t count, ScoreScale scale, float top
) noexcept nogil:
    """Write probabilities that sum to 1. `top` is the highest score."""
    cdef Lanes totals = splat(0)
    for vector in range(vector_count(count)):
        shares = unnormalised(load(scores + vector * LANES), scale, top)
        store(out + vector * LANES, shares)
        totals = totals + where(class_lanes(vector, count), shares)
    cdef float total = sum_lanes(totals)
    for vector in range(vector_count(count)):
        shares = load(out + vector * LANES) / splat(total) if total > 0 else splat(1.0 / count)
        store(out + vector * LANES, shares)


cdef inline Lanes unnormalised(Lanes scores, ScoreScale scale, float top) noexcept nogil:
    if scale == MEAN_LABELS:
        return smaller(larger((scores + splat(1)) * splat(0.5), splat(0)), splat(1))
    cdef Lanes size = absolute(scores - splat(top) if scale == LOGITS else scores)
    cdef Lanes odds = where(greater(splat(87), size), splat(1) / exponential(size))  # below 1
    if scale == LOGITS:
        return odds
    return choose(greater(scores, splat(0)), splat(1), odds) / (splat(1) + odds)


cdef uint32_t* rank(
    const float* scores, size_t count, size_t wanted, Buffer scratch
) except NULL nogil:
    """List the positions of the highest scores in `scratch`, with the first of equals ahead."""
    cdef float* left = <float*>scratch.room((count + LANES + wanted) * sizeof(float))
    cdef uint32_t* best = <uint32_t*>left + count + LANES
    for vector in range(vector_count(count)):
        finite = larger(load(scores + vector * LANES), splat(-FLT_MAX))  # so above a taken one
        store(left + vector * LANES, choose(class_lanes(vector, count), finite, splat(-INFINITY)))
    for place in range(wanted):
        best[place] = first_reaching(left, highest(left, count))
        left[best[place]] = -INFINITY
    return best


cdef inline float highest(const float* scores, size_t count) noexcept nogil:
    cdef Lanes tops = load(scores)
    cdef float[LANES] top
    for vector in range(1, vector_count(count)):
        tops = larger(tops, load(scores + vector * LANES))
    store(top, tops)
    for lane in range(1, <int>LANES):
        top[0] = max(top[0], top[lane])
    return top[0]


cdef inline size_t vector_count(size_t count) noexcept nogil:
    return (count + LANES - 1) // LANES


cdef inline Mask class_lanes(size_t vector, size_t count) noexcept nogil:
    return first_lanes(min(count - vector * LANES, <size_t>LANES))
