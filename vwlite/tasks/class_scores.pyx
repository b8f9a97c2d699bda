"""The probabilities and the order of an example's classes, from their scores."""

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from vwlite.core.bytes cimport trailing_zeros
from vwlite.core.lanes cimport (
    LANES, Lanes, Mask, absolute, choose, first_lanes, greater, lane_bits, larger, load,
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
        shares = load(out + vector * LANES) * splat(1 / total) if total > 0 else splat(1.0 / count)
        store(out + vector * LANES, shares)


cdef inline Lanes unnormalised(Lanes scores, ScoreScale scale, float top) noexcept nogil:
    if scale == MEAN_LABELS:
        return smaller(larger((scores + splat(1)) * splat(0.5), splat(0)), splat(1))
    cdef Lanes odds = exponential(absolute(scores - splat(top) if scale == LOGITS else scores))
    cdef Lanes one = where(greater(splat(1e37), odds), splat(1))  # or 0, where `odds` levels off
    if scale == LOGITS:
        return one / odds
    return choose(greater(scores, splat(0)), odds, one) / (splat(1) + odds)


cdef uint32_t* rank(
    const float* scores, size_t count, size_t wanted, Buffer scratch
) except NULL nogil:
    """List the positions of the highest scores in `scratch`, with the first of equals ahead."""
    cdef uint32_t* best = <uint32_t*>scratch.room((wanted + 1 + count) * sizeof(uint32_t))
    cdef uint32_t* candidates = best + wanted + 1
    cdef size_t at
    for seen in range(list_reaching(candidates, scores, count, floor_of(scores, count, wanted))):
        at = min(seen, wanted)
        while at and scores[candidates[seen]] > scores[best[at - 1]]:
            best[at] = best[at - 1]
            at -= 1
        best[at] = candidates[seen]
    return best


cdef inline float floor_of(const float* scores, size_t count, size_t wanted) noexcept nogil:
    """Return a level that at least `wanted` scores reach, and seldom many more. It is the
    highest of the lanes' tops that so many of those tops reach."""
    cdef Lanes tops = splat(-INFINITY), reached_by = splat(0)
    cdef float[LANES] top
    cdef float floor = -INFINITY
    for vector in range(vector_count(count)):
        tops = choose(class_lanes(vector, count), larger(load(scores + vector * LANES), tops), tops)
    store(top, tops)
    for lane in range(<int>LANES):
        reached_by = reached_by + where(~greater(tops, splat(top[lane])), splat(1))
    store(top, choose(greater(splat(wanted), reached_by), splat(-INFINITY), tops))
    for lane in range(<int>LANES):
        floor = max(floor, top[lane])
    return floor


cdef inline size_t list_reaching(
    uint32_t* out, const float* scores, size_t count, float level
) noexcept nogil:
    """List the positions of the scores that reach a level, and count them."""
    cdef size_t found = 0
    cdef uint64_t bits = 0
    for vector in range(vector_count(count)):
        reaches = class_lanes(vector, count) & ~greater(splat(level), load(scores + vector * LANES))
        bits |= <uint64_t>lane_bits(reaches) << vector % 8 * LANES
        if vector % 8 == 7 or vector + 1 == vector_count(count):  # each such loop mispredicts once
            while bits:
                out[found] = vector // 8 * 64 + trailing_zeros(bits)
                found, bits = found + 1, bits & bits - 1
    return found


cdef inline size_t vector_count(size_t count) noexcept nogil:
    return (count + LANES - 1) // LANES


cdef inline Mask class_lanes(size_t vector, size_t count) noexcept nogil:
    return first_lanes(min(count - vector * LANES, <size_t>LANES))
