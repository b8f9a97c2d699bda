# Slots that come more than once in an example. The later visits become revisits to the step that
# has the first, so that each sees what the one before it wrote.

from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.lanes cimport LANES, splat, store
from vwlite.rules.example cimport Example, Revisit


cdef struct Visits:
    uint32_t* firsts  # for each feature, the first one that has its slot
    uint32_t* repeats  # the features that are not the first
    size_t repeat_count
    uint32_t* spare  # room for a number to each feature
    Revisit* revisits  # likewise, and for two more


cdef inline int list_visits(
    Example* example, size_t stride, Buffer room, Visits* visits
) except -1 nogil:
    """Find the repeats, in time that is linear whatever the slots. This claims each cell, by
    leaving the position of its first visit as its weight. Across outputs, it ends those claims."""
    cdef const uint32_t* places = example.places
    cdef float* cells = example.cells
    cdef size_t count = example.count, repeated = 0
    cdef uint32_t at, held, first
    firsts = <uint32_t*>room.room((count + 2) * (3 * sizeof(uint32_t) + sizeof(Revisit)))
    repeats, spare = firsts + count, firsts + 2 * count
    for at in range(count):
        place = places[at]
        memcpy(&held, cells + place * stride, sizeof(held))
        first = min(held, at)
        first = first if places[first] == place else at  # or it held a weight
        memcpy(cells + place * stride, &first, sizeof(first))
        firsts[at], repeats[repeated], spare[at] = first, at, held
        repeated += first != at
    for at in reversed(range(count if example.across_outputs else 0)):
        memcpy(cells + places[at] * stride, spare + at, sizeof(float))
    visits[0] = Visits(firsts, repeats, repeated, spare, <Revisit*>(spare + count))


cdef inline void plan_revisits(Example* example, const Visits* visits) noexcept nogil:
    """Move each repeat of a gathered example to a revisit, which those in other lanes can share."""
    cdef uint32_t* latest = visits.spare  # each step's last revisit
    cdef Revisit* revisits = visits.revisits
    cdef uint32_t count = 0, number, is_full
    memset(latest, 0, example.step_count * sizeof(uint32_t))
    revisits[0].lanes = 0xff  # it stands in for none
    for feature in visits.repeats[:visits.repeat_count]:
        step, lane = visits.firsts[feature] // LANES, visits.firsts[feature] % LANES
        revisits[count + 1].step, revisits[count + 1].lanes = step, 0
        store(revisits[count + 1].x, splat(0))
        is_full = revisits[latest[step]].lanes >> lane & 1
        count += is_full
        latest[step] = number = max(latest[step], count * is_full)
        revisits[number].x[lane] = example.values[feature]
        revisits[number].lanes |= 1 << lane
        example.step_values[feature] = 0
    example.revisits, example.revisit_count = revisits + 1, count


cdef inline void plan_steps_across_outputs(Example* example, const Visits* visits) noexcept nogil:
    """Give each distinct feature a step, and each repeat a revisit."""
    cdef uint32_t* steps = visits.firsts  # each replaces the feature's first
    cdef uint32_t* step_places = visits.repeats
    cdef size_t count = 0, revisited = 0
    for at in range(example.count):
        x = splat(example.values[at])
        if visits.firsts[at] == at:
            store(example.step_values + count * LANES, x)
            steps[at], step_places[count], count = count, example.places[at], count + 1
        else:
            revisit, revisited = visits.revisits + revisited, revisited + 1
            revisit.step, revisit.lanes = steps[visits.firsts[at]], 0xff
            store(revisit.x, x)
    example.step_places = step_places
    example.revisits, example.revisit_count = visits.revisits, revisited
