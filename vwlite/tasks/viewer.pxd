# A Viewer points one Example at each row in turn, and copies the cells that a rule will need.

from libc.math cimport isnan
from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport inlined_bint, prefetch, unlikely
from vwlite.core.examples cimport Extent
from vwlite.core.lanes cimport LANES
from vwlite.core.table cimport WeightTable
from vwlite.rules.example cimport LOOKAHEAD, Example
from vwlite.tasks.gathering cimport copy_outputs, end_claims, gather
from vwlite.tasks.repeats cimport Visits, list_visits, plan_revisits, plan_steps_across_outputs


cdef enum:
    WARY_ROWS = 4  # a search costs about a quarter as much as gathering in vain


cdef struct Viewer:
    Example example
    const uint32_t* hashes
    const uint32_t* places
    const float* values
    size_t stride, outputs
    size_t most_steps  # that there is room for
    size_t wary_rows  # still to be searched for repeats, since a recent example had some


cdef inline Viewer start_viewing(
    WeightTable table, const uint32_t* hashes, const uint32_t* places, const float* values,
    size_t outputs,
) noexcept nogil:
    cdef Viewer viewer
    viewer.hashes, viewer.places, viewer.values = hashes, places, values
    viewer.stride, viewer.outputs = table.stride, outputs
    viewer.most_steps, viewer.wary_rows = 0, 0
    viewer.example.across_outputs = table.output_bits > 0
    viewer.example.first_output, viewer.example.outputs = 0, 1
    viewer.example.is_learned = viewer.example.is_walked = False
    for lane in range(LANES):
        viewer.example.spare_places[lane] = table.cell_count + lane
    return viewer


cdef inline inlined_bint view(
    Viewer* viewer, float* cells, const Extent* extent, Buffer steps, Buffer visits
) except -1 nogil:
    """Point the example at a row's features and their cells. The buffers get what it lists."""
    cdef Example* example = &viewer.example
    cdef size_t first = extent.start, count = extent.count
    example.hashes, example.places = viewer.hashes + first, viewer.places + first
    example.values, example.count, example.cells = viewer.values + first, count, cells
    example.has_prefetched, example.revisit_count = example.across_outputs, 0
    if example.across_outputs:
        return view_outputs(viewer, steps, visits)
    example.step_count = (count + LANES - 1) // LANES
    if unlikely(example.step_count >= viewer.most_steps):
        viewer.most_steps = example.step_count + 1
        make_room(example, steps, viewer.most_steps, viewer.stride)
    if viewer.stride == 4:  # each stride is compiled apart
        return view_features(viewer, 4, visits)
    if viewer.stride == 8:
        return view_features(viewer, 8, visits)
    gather(example, 1, False)
    return True


cdef inline inlined_bint view_features(Viewer* viewer, size_t stride, Buffer room) except -1 nogil:
    cdef Example* example = &viewer.example
    cdef Visits visits
    if example.is_walked and not viewer.wary_rows:
        gather(example, stride, True)
        if not unlikely(isnan(example.dot)):
            return True
        end_claims(example, stride)
    gather(example, stride, False)
    if example.is_walked:
        list_visits(example, stride, room, &visits)
        plan_revisits(example, &visits)
        viewer.wary_rows = WARY_ROWS if visits.repeat_count else max(viewer.wary_rows, 1u) - 1
    return True


cdef inline bint view_outputs(Viewer* viewer, Buffer steps, Buffer room) except -1 nogil:
    cdef Example* example = &viewer.example
    cdef Visits visits
    # Their cells take so long that one example on is far enough.
    example.places_ahead = example.places + min(example.count, <size_t>LOOKAHEAD)
    if not example.is_learned:
        for place in example.places_ahead[:example.count]:
            prefetch(example.cells + place * viewer.stride)
        return True
    list_visits(example, viewer.stride, room, &visits)
    example.step_count = example.count - visits.repeat_count
    make_room(example, steps, example.step_count, (viewer.outputs + 7) // LANES * viewer.stride)
    plan_steps_across_outputs(example, &visits)
    if viewer.stride == 4:
        copy_outputs(example, viewer.outputs, 4, gathers=True)
    else:
        copy_outputs(example, viewer.outputs, viewer.stride, gathers=True)
    return True


cdef inline int make_room(
    Example* example, Buffer room, size_t steps, size_t vectors
) except -1 nogil:
    """Lay out some steps with so many vectors of fields each, from the start of a cache line."""
    start = room.room(steps * (2 + vectors) * LANES * sizeof(float) + 64)
    example.steps = <float*>(start + -<size_t>start % 64)
    example.step_values = example.steps + steps * vectors * LANES
    example.step_weights = example.step_values + steps * LANES
