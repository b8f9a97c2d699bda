# Finding the places of slots in a packed table, in two stages. Any thread looks up the slots that
# the index has. The learning thread, which alone adds to it, then deals with the few that are left.

from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport inlined_uint32, prefetch, trailing_zeros
from vwlite.core.examples cimport Examples
from vwlite.core.lanes cimport (
    LANES, Words, equal, lane_bits, load_pairs, load_words, splat_word, store_words,
    where_words,
)
from vwlite.core.pages cimport Pages
from vwlite.core.predictions cimport Predictions
from vwlite.core.slot_index cimport KEYS_AHEAD, HashTable, SlotIndex, number_of
from vwlite.core.table cimport DENSE, LOOKAHEAD, WeightTable


cdef enum:
    RUN_VECTORS = 128
    RUN = RUN_VECTORS * LANES  # slots that are taken through each loop together


# Some positions in a run. Listing them, and taking them, needs no branch that could be mispredicted.
cdef struct Marks:
    uint32_t vectors[RUN_VECTORS]  # a bit for each marked lane, below the position of the first
    size_t count, taken


cdef inline void mark(Marks* marks, size_t first, uint32_t lanes) noexcept nogil:
    marks.vectors[marks.count] = first << LANES | lanes
    marks.count += lanes != 0


cdef inline inlined_uint32 take(Marks* marks) noexcept nogil:
    cdef uint32_t vector = marks.vectors[marks.taken]
    marks.vectors[marks.taken] = rest = vector & vector - 1
    marks.taken += rest & 0xffu == 0
    return (vector >> LANES) + trailing_zeros(vector)


cdef inline const uint32_t* known_places(WeightTable table, Predictions predictions) except NULL:
    """Return the places of the examples' slots, with 0 for some that are new."""
    cdef Buffer slots = predictions.examples.slots
    cdef SlotIndex index = table.index
    if index is None:
        return <uint32_t*>slots.data
    if predictions.index is index:
        return <uint32_t*>predictions.places.data
    cdef Buffer room = Buffer()
    cdef size_t count = slots.size // sizeof(uint32_t)
    cdef uint32_t* places = <uint32_t*>room.room(slots.size + LOOKAHEAD * sizeof(uint32_t))
    cdef HashTable snapshot = index.table
    cdef Pages memory = index.memory  # which the index drops when it grows
    with nogil:
        find_known(snapshot, table.output_bits, <uint32_t*>slots.data, places, count)
        memset(places + count, 0, LOOKAHEAD * sizeof(uint32_t))
    del memory
    predictions.places, predictions.index = room, index
    return places


cdef inline const uint32_t* all_places(
    WeightTable table, Predictions predictions, size_t start, size_t stop, bint create
) except NULL:
    """Return the places of the examples' slots, made complete for some rows."""
    cdef Examples examples = predictions.examples
    cdef uint32_t* places = <uint32_t*>known_places(table, predictions)
    if table.layout == DENSE or start == stop:
        return places
    cdef size_t first = examples.extent(start).start
    cdef size_t count = examples.extent(stop - 1).start + examples.extent(stop - 1).count - first
    cdef const uint32_t* slots = <uint32_t*>examples.slots.data + first
    with nogil:
        find_missing(table.index, table.output_bits, slots, places + first, count, create)
        table.follow_index()
    return places


cdef inline void find_known(
    HashTable table, int output_bits, const uint32_t* slots, uint32_t* places, size_t count
) noexcept nogil:
    """Give each slot its place, or 0. Most keys are at their home, where vectors find them, and
    only the others are searched for."""
    cdef Words multiplier = splat_word(table.multiplier), zero = splat_word(0)
    cdef Words[2] pairs
    cdef uint32_t[RUN + KEYS_AHEAD] homes
    cdef Marks strays
    cdef size_t at, size
    while count:
        size, strays.count, strays.taken = min(count, <size_t>RUN), 0, 0
        for at in range(0, size + KEYS_AHEAD, 8):
            keys = load_words(slots + at) >> output_bits
            store_words(homes + at, keys * multiplier >> table.shift)
        for at in range(0, size, 8):
            for lane in range(LANES):
                prefetch(<void*>(table.entries + homes[at + KEYS_AHEAD + lane]))
            load_pairs(table.entries, homes + at, pairs)
            is_home = equal(pairs[1], load_words(slots + at) >> output_bits)
            store_words(places + at, where_words(is_home, pairs[0]) << output_bits)
            mark(&strays, at, lane_bits(~(is_home | equal(pairs[0], zero))))
        while strays.taken < strays.count:
            at = take(&strays)
            places[at] = number_of(&table, slots[at] >> output_bits) << output_bits
        slots, places, count = slots + size, places + size, count - size


cdef inline int find_missing(
    SlotIndex index, int output_bits, const uint32_t* slots, uint32_t* places, size_t count,
    bint create,
) except -1 nogil:
    """Look again for the slots whose place is 0, and with `create` add those that are new."""
    cdef Marks missing
    cdef uint32_t[RUN] positions
    cdef size_t at, size, listed
    while count:
        size, missing.count, missing.taken, listed = min(count, <size_t>RUN), 0, 0, 0
        for at in range(0, size, 8):
            is_missing = equal(load_words(places + at), splat_word(0))
            mark(&missing, at, lane_bits(is_missing))
        while missing.taken < missing.count:
            positions[listed] = at = take(&missing)
            index.prefetch_key(slots[at] >> output_bits)
            listed += at < size
        for at in positions[:listed]:
            key = slots[at] >> output_bits
            places[at] = (index.add(key) if create else index.find(key)) << output_bits
        slots, places, count = slots + size, places + size, count - size
