# Slots that come more than once in an example. The later visits become revisits to the step that
# has the first, so that each sees what the one before it wrote.

from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.lanes cimport LANES, splat, store
from vwlite.rules.example cimport Example, Revisit


cdef struct First:
    uint32_t feature
    uint32_t weight  # its bits


cdef struct Repeat:
    uint32_t feature
    uint32_t first  # a position among the Firsts


cdef struct Visits:
    First* firsts
    Repeat* repeats
    Revisit* revisits  # room for them
    uint32_t* numbers  # room for one to a feature
    size_t first_count, repeat_count


cdef inline int list_visits(
    Example* example, size_t stride, Buffer room, Visits* visits
) except -1 nogil:
    """Sort the features into first visits and repeats, in time that is linear whatever the slots.
    For a moment, each cell holds the position of its first visit in place of its weight."""
    cdef const uint32_t* places = example.places
    cdef size_t count = example.count, found = 0, repeated = 0
    cdef size_t each = sizeof(First) + sizeof(Repeat) + sizeof(uint32_t) + sizeof(Revisit)
    cdef First* firsts = <First*>room.room(count * each)
    cdef Repeat* repeats = <Repeat*>(firsts + count)
    cdef float* cells = example.cells
    cdef uint32_t held, position
    for at in range(count):  # with no branch, since none could be predicted
        cell = cells + places[at] * stride
        memcpy(&held, cell, sizeof(held))
        firsts[found], repeats[repeated] = First(at, held), Repeat(at, held)
        position = min(held, <uint32_t>found)
        position = position if places[firsts[position].feature] == places[at] else found
        memcpy(cell, &position, sizeof(position))
        found, repeated = found + (position == found), repeated + (position != found)
    for at in range(found):
        memcpy(cells + places[firsts[at].feature] * stride, &firsts[at].weight, sizeof(float))
    numbers = <uint32_t*>(repeats + count)
    visits[0] = Visits(firsts, repeats, <Revisit*>(numbers + count), numbers, found, repeated)


cdef inline void plan_revisits(Example* example, const Visits* visits) noexcept nogil:
    """Move each repeat of a gathered example to a revisit, which those in other lanes can share."""
    cdef uint32_t* latest = visits.numbers  # how many revisits there were after each step's last
    cdef size_t count = 0
    cdef Revisit* revisit
    memset(latest, 0, example.step_count * sizeof(uint32_t))
    for repeat in visits.repeats[:visits.repeat_count]:
        first = visits.firsts[repeat.first].feature
        step, lane = first // LANES, first % LANES
        if latest[step] == 0 or visits.revisits[latest[step] - 1].lanes >> lane & 1:
            visits.revisits[count].step, visits.revisits[count].lanes = step, 0
            store(visits.revisits[count].x, splat(0))
            latest[step] = count = count + 1
        revisit = visits.revisits + latest[step] - 1
        revisit.x[lane], revisit.lanes = example.values[repeat.feature], revisit.lanes | 1 << lane
        example.step_values[repeat.feature] = 0
    example.revisits, example.revisit_count = visits.revisits, count


cdef inline void plan_steps_across_outputs(Example* example, const Visits* visits) noexcept nogil:
    for at in range(visits.first_count):
        visits.numbers[at] = example.places[visits.firsts[at].feature]
        store(example.step_values + at * LANES, splat(example.values[visits.firsts[at].feature]))
    for at in range(visits.repeat_count):
        visits.revisits[at].step, visits.revisits[at].lanes = visits.repeats[at].first, 0xff
        store(visits.revisits[at].x, splat(example.values[visits.repeats[at].feature]))
    example.step_places = visits.numbers
    example.revisits, example.revisit_count = visits.revisits, visits.repeat_count
