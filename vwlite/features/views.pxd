# The features that a view makes of a number. Hats are linear B-splines: Eilers and Marx, "Flexible
# Smoothing with B-splines and Penalties", Statistical Science, 1996.

from libc.float cimport FLT_MAX
from libc.math cimport isnan
from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport load_u32


cdef enum Kind:
    HATS
    EXACT
    LINEAR


cdef struct View:
    Kind kind
    const float* numbers
    size_t count


# A feature is told from the view's others by the number that it stands at. That is NaN for a
# missing value, and 0 for the one feature of a linear view.
cdef struct Seen:
    size_t count
    float points[2]
    float values[2]


cdef inline void look(const View* view, float number, Seen* seen) noexcept nogil:
    seen.count, seen.points[0], seen.values[0] = 1, number, 1
    seen.points[1] = seen.values[1] = 0
    if isnan(number) or view.kind == EXACT:
        return
    if view.kind == HATS:
        find_hats(view.numbers, view.count, number, seen)
        return
    cdef double clamped = min(max(number, view.numbers[2]), view.numbers[3])
    cdef double score = (clamped - view.numbers[0]) / view.numbers[1]
    seen.points[0], seen.values[0] = 0, min(max(score, -FLT_MAX), FLT_MAX)
    seen.count = seen.values[0] != 0


cdef inline void find_hats(
    const float* knots, size_t count, float number, Seen* seen
) noexcept nogil:
    """Share a value of 1 between the two knots around the number, by how near each is."""
    cdef size_t half, intervals = count - 1
    number = min(max(number, knots[0]), knots[intervals])
    while intervals > 1:
        half = intervals // 2
        knots, intervals = knots + half * (knots[half] <= number), intervals - half
    cdef float share = (<double>number - knots[0]) / (<double>knots[1] - knots[0])
    cdef int is_at_upper = share >= 1
    seen.points[0], seen.values[0] = knots[is_at_upper], 1 - share + is_at_upper
    seen.points[1], seen.values[1] = knots[1], share
    seen.count = 1 + <int>(share > 0) - is_at_upper


cdef inline uint32_t hash_of_point(float point, uint32_t seed) noexcept nogil:
    """Mix the bits well, since crosses only multiply and XOR. Models depend on this function."""
    point += 0  # which turns -0 into 0
    cdef uint32_t state = seed ^ (0x7fc00000u if isnan(point) else load_u32(&point))
    state = (state ^ state >> 16) * 0x85ebca6bu
    state = (state ^ state >> 13) * 0xc2b2ae35u
    return state ^ state >> 16
