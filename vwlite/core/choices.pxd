# Sorting a list of choices, and drawing one.

from libc.stdlib cimport qsort

from vwlite.core.predictions cimport Choice


cdef inline int sign_of(float first, float second) noexcept nogil:
    return <int>(first > second) - <int>(first < second)


cdef inline int by_score(const void* first, const void* second) noexcept nogil:
    """Compare by rising score, and then by action."""
    cdef const Choice* one = <Choice*>first
    cdef const Choice* other = <Choice*>second
    return sign_of(one.score, other.score) or (1 if one.action > other.action else -1)


cdef inline int by_probability(const void* first, const void* second) noexcept nogil:
    return sign_of((<Choice*>second).value, (<Choice*>first).value) or by_score(first, second)


cdef inline void sort_by_probability(Choice* choices, size_t count) noexcept nogil:
    """Sort by falling value, and then as `by_score` does."""
    qsort(choices, count, sizeof(Choice), by_probability)


cdef inline const Choice* sample(
    const Choice* choices, size_t count, float uniform, float* probability
) noexcept nogil:
    """Return the choice that a number from 0 up to 1 picks, and set the chance of that."""
    cdef float total = 0, running = 0
    cdef size_t at, drawn = 0
    for at in range(count):
        total += choices[at].value
    for at in range(count):
        running += choices[at].value
        drawn = at if choices[at].value else drawn
        if running > total * uniform:
            break
    probability[0] = choices[drawn].value / total
    return choices + drawn
