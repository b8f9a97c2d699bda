# Gathering an example's cells from the table into steps, and scattering them back.
#
# A slot can come twice in one example. To notice that at almost no cost, gathering can *claim* each
# cell, by leaving NaN as its weight: a second visit then makes the score NaN. Scattering overwrites
# the claims, so either that or `end_claims` must follow.

from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.bytes cimport inlined_void, prefetch
from vwlite.core.lanes cimport (
    LANES, Lanes, choose_words, claim_fields, copy_vectors, first_lanes, inlined_lanes, load,
    load_field, load_fields, load_words, splat, store, store_fields, store_words, sum_lanes, where,
)
from vwlite.rules.example cimport (
    GATHERING_LANES, LOOKAHEAD, UPDATING_LANES, Example, prefetch_lanes
)


cdef enum:
    LEAD = 128  # features that take as long to learn as memory takes to answer


cdef inline inlined_void gather(Example* example, size_t stride, bint claims) noexcept nogil:
    """Gather the cells of an example with one output, and multiply the weights by the values."""
    cdef const float* values = example.values
    cdef const uint32_t* places = example.places
    cdef Lanes total = splat(0)
    cdef size_t[LANES] offsets
    cdef size_t at = 0, count = example.count
    # A whole example is gathered at once, so its last cell is asked for before its first is due.
    example.places_ahead = places + min(count + LEAD, <size_t>LOOKAHEAD - LANES)
    cdef Example local = example[0]  # which no store can change, so it stays in registers
    if count % LANES:
        last = load_words(places + count - count % LANES)
        last = choose_words(first_lanes(count % LANES), last, load_words(example.spare_places))
        store_words(example.last_places, last)
    while at + LANES <= count:
        list_offsets(offsets, places + at, stride)
        total = total + gather_features(&local, at, offsets, load(values + at), stride, claims)
        at += LANES
    if at < count:
        list_offsets(offsets, example.last_places, stride)
        x = where(first_lanes(count - at), load(values + at))
        total = total + gather_features(&local, at, offsets, x, stride, claims)
    example.dot = sum_lanes(total)


cdef inline inlined_lanes gather_features(
    const Example* example, size_t at, const size_t* offsets, Lanes x, size_t stride, bint claims
) noexcept nogil:
    """Fill the step of the features from `at` on, and return their weights times their values."""
    cdef const uint32_t* ahead = example.places_ahead + at
    prefetch(example.values + at + LEAD)
    prefetch(ahead + LEAD)
    prefetch_lanes(example.cells, ahead, stride, 0, GATHERING_LANES)
    if not (claims or example.is_walked):
        prefetch_lanes(example.cells, ahead, stride, GATHERING_LANES, LANES)
    weights = gather_step(example.cells, offsets, stride, claims, example.steps + at * stride)
    store(example.step_values + at, x)
    store(example.step_weights + at, weights)
    return weights * x


cdef inline inlined_void scatter(const Example* example, size_t stride) noexcept nogil:
    """Store the steps of an example with one output. They go backwards, so that the first visit
    to a repeated slot wins."""
    cdef float* cells = example.cells
    cdef const float* steps = example.steps
    cdef const uint32_t* places = example.places
    cdef const uint32_t* ahead = example.places_ahead
    cdef size_t[LANES] offsets
    cdef size_t at = example.count - example.count % LANES
    if at < example.count:
        prefetch_lanes(cells, ahead + at, stride, GATHERING_LANES + UPDATING_LANES, LANES)
        list_offsets(offsets, example.last_places, stride)
        scatter_step(cells, offsets, stride, steps + at * stride)
    while at:
        at -= LANES
        prefetch_lanes(cells, ahead + at, stride, GATHERING_LANES + UPDATING_LANES, LANES)
        list_offsets(offsets, places + at, stride)
        scatter_step(cells, offsets, stride, steps + at * stride)


cdef inline void end_claims(const Example* example, size_t stride) noexcept nogil:
    """Put back the weights, in place of scattering."""
    for at in reversed(range(example.count)):
        example.cells[example.places[at] * stride] = example.step_weights[at]
    memset(example.cells + example.spare_places[0] * stride, 0, LANES * stride * sizeof(float))


cdef inline inlined_void copy_outputs(
    Example* example, size_t outputs, size_t stride, bint gathers
) noexcept nogil:
    """Gather or scatter all the cells of each distinct feature. The steps of one group of eight
    outputs lie together."""
    cdef size_t[LANES] adjacent, last
    cdef size_t count = example.step_count, whole = outputs - outputs % LANES
    for lane in range(LANES):
        adjacent[lane], last[lane] = lane * stride, lane * stride if whole + lane < outputs else 0
    for at in range(count):
        cells = example.cells + example.step_places[at] * stride
        ahead = example.cells + example.places_ahead[at] * stride
        fields = example.steps + at * LANES * stride
        for _ in range(whole // LANES):
            copy_step(cells, adjacent, stride, fields, gathers, ahead)
            cells, ahead = cells + LANES * stride, ahead + LANES * stride
            fields += count * LANES * stride
        if whole < outputs:
            copy_step(cells, last, stride, fields, gathers, ahead)


cdef inline inlined_void copy_step(
    float* cells, const size_t* offsets, size_t stride, float* fields, bint gathers,
    const float* ahead,
) noexcept nogil:
    """Each direction prefetches every other cache line of a later example's step."""
    if gathers:
        gather_step(cells, offsets, stride, False, fields)
    else:
        scatter_step(cells, offsets, stride, fields)
    for field in range(0 if gathers else 16, LANES * <int>stride, 32):
        prefetch(ahead + field)


cdef inline inlined_lanes gather_step(
    float* cells, const size_t* offsets, size_t stride, bint claims, float* fields
) noexcept nogil:
    """Return the weights."""
    cdef Lanes[4] first
    if stride == 1:
        first[0] = load_field(cells, offsets)
    elif claims:
        claim_fields(cells, offsets, first)
    else:
        load_fields(cells, offsets, first)
    copy_vectors(fields, first, min(stride, <size_t>4))
    if stride == 8:
        load_fields(cells + 4, offsets, <Lanes*>fields + 4)
    return first[0]


cdef inline inlined_void scatter_step(
    float* cells, const size_t* offsets, size_t stride, const float* fields
) noexcept nogil:
    store_fields(cells, offsets, <Lanes*>fields)
    if stride == 8:
        store_fields(cells + 4, offsets, <Lanes*>fields + 4)


cdef inline inlined_void list_offsets(
    size_t* offsets, const uint32_t* places, size_t stride
) noexcept nogil:
    for lane in range(LANES):
        offsets[lane] = places[lane] * stride


cdef inline float dot(const float* weights, const float* values, size_t count) noexcept nogil:
    """Add up the products in the order that `gather` does."""
    cdef size_t at, whole = count - count % LANES
    cdef Lanes total = splat(0)
    for at in range(0, whole, 8):
        total = total + load(weights + at) * load(values + at)
    rest = load(weights + whole) * load(values + whole)
    return sum_lanes(total + where(first_lanes(count - whole), rest))
