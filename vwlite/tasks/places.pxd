# Finding the places of the examples' cells. In a dense table they are the slots. In a packed one,
# any thread looks up the keys that the index has, and the learning thread, which alone adds to it,
# deals with the few that were missing.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones, load_u64, prefetch, prefetch_output, trailing_zeros
from vwlite.core.lanes cimport (
    LANES, Mask, Words, equal, first_lanes, lane_bits, load_entries, load_words, splat_word,
    store_words, where_words,
)
from vwlite.core.predictions cimport Predictions
from vwlite.core.slot_index cimport KEYS_AHEAD, HashTable, SlotIndex, number_of
from vwlite.core.table cimport WeightTable
from vwlite.rules.example cimport LOOKAHEAD


cdef enum:
    RUN_VECTORS = 48
    RUN = RUN_VECTORS * LANES  # features that are taken through each loop together
    MISSING_AHEAD = 24
    CACHED_BITS = 15  # of an index so small that prefetching would only cost time


cdef struct Missing:
    uint32_t position, key


cdef inline const uint32_t* known_places(
    WeightTable table, Predictions predictions, bint is_final
) except NULL:
    """Return the places of the examples' cells, with 0 for any that were not found. Unless the
    index `is_final`, those are listed for `all_places`."""
    cdef SlotIndex index = table.index
    if predictions.places is not None and predictions.index is index:
        return <uint32_t*>predictions.places.data
    cdef Buffer room = Buffer(), missing = Buffer()
    cdef Buffer listed = None if is_final else missing
    cdef const uint32_t* hashes = predictions.examples.hashes
    cdef size_t count = predictions.examples.feature_count()
    cdef uint32_t* places = <uint32_t*>room.room((count + LOOKAHEAD) * sizeof(uint32_t))
    if index is None:
        with nogil:
            list_slots(table, hashes, places, count)
    else:
        index.catch_up()
        snapshot, memory = index.table, index.memory  # which the index drops when it grows
        with nogil:
            search(table, snapshot, hashes, places, count, listed)
        del memory
        index.awaited += missing.size // sizeof(Missing)
    memset(places + count, 0, LOOKAHEAD * sizeof(uint32_t))
    predictions.places, predictions.index = room, index
    predictions.missing, predictions.keys_searched = missing, 0
    return places


cdef inline const uint32_t* all_places(
    WeightTable table, Predictions predictions, bint create
) except NULL:
    """Return the places of the examples' cells. With `create`, new slots are given cells."""
    cdef uint32_t* places = <uint32_t*>known_places(table, predictions, False)
    cdef SlotIndex index = table.index
    if index is None:
        return places
    cdef const Missing* missing = <Missing*>predictions.missing.data
    cdef size_t count = predictions.missing.size // sizeof(Missing), before = index.count
    with nogil:
        for at in range(count if create or predictions.keys_searched != index.count else 0):
            if at + MISSING_AHEAD < count:
                index.prefetch_key(missing[at + MISSING_AHEAD].key)
                prefetch(places + missing[at + MISSING_AHEAD].position)
            number = index.add(missing[at].key) if create else index.find(missing[at].key)
            places[missing[at].position] = number << table.output_bits
        table.follow_index()
    predictions.keys_searched = index.count
    if create and count:
        predictions.missing.size = 0
        added = index.count - before
        index.awaited, index.last_added = index.awaited - count, added if 2 * added > count else 0
    return places


cdef inline void list_slots(
    WeightTable table, const uint32_t* hashes, uint32_t* slots, size_t count
) noexcept nogil:
    cdef Words mask = splat_word(table.slot_of(0xffffffffu))
    cdef int output_bits = table.output_bits
    cdef size_t at
    for at in range(0, count, 8):
        prefetch_output(slots + at)
        store_words(slots + at, load_words(hashes + at) << output_bits & mask)


cdef inline int search(
    WeightTable table, HashTable index, const uint32_t* hashes, uint32_t* places, size_t count,
    Buffer missing,
) except -1 nogil:
    """Look up each hash's key. List those that are not found in `missing`, unless that is None."""
    cdef size_t first = 0
    while first < count:
        search_run(table, index, hashes + first, places + first, count - first, first, missing)
        first += RUN


cdef inline int search_run(
    WeightTable table, HashTable index, const uint32_t* hashes, uint32_t* places, size_t left,
    size_t first, Buffer missing,
) except -1 nogil:
    """Most keys are at their home, where vectors find them. Only the others are searched for."""
    cdef int output_bits = table.output_bits
    cdef uint32_t mask = table.slot_of(0xffffffffu) >> output_bits
    cdef Words multiplier = splat_word(index.multiplier), key_mask = splat_word(mask)
    cdef size_t at, size = min(left, <size_t>RUN), listed = min(left, <size_t>RUN + KEYS_AHEAD)
    cdef size_t prefetched = listed if 32 - index.shift > CACHED_BITS else 0
    cdef Mask absence_is_final = first_lanes(LANES if missing is None else 0)
    cdef Words[4] halves
    cdef uint32_t[RUN + KEYS_AHEAD] homes
    cdef uint8_t[RUN_VECTORS] unfound  # a bit for each feature
    cdef size_t stray_count = 0
    memset(unfound, 0, sizeof(unfound))
    for at in range(0, listed, 8):
        keys = load_words(hashes + at) & key_mask
        store_words(homes + at, keys * multiplier >> index.shift & splat_word(~1u))
    for at in range(0, size, 8):
        prefetch(hashes + at + RUN + KEYS_AHEAD)
        if at + KEYS_AHEAD < prefetched:
            for lane in range(LANES):
                prefetch(<void*>(index.entries + homes[at + KEYS_AHEAD + lane]))
        load_entries(index.entries, homes + at, halves)
        keys = load_words(hashes + at) & key_mask
        numbers = (
            where_words(equal(halves[1], keys), halves[0])
            | where_words(equal(halves[3], keys), halves[2])
        )
        prefetch_output(places + at)
        store_words(places + at, numbers << output_bits)
        is_absent = equal(halves[2], splat_word(0)) & absence_is_final
        unfound[at // LANES] = lane_bits(equal(numbers, splat_word(0)) & ~is_absent)
    for word in range(RUN_VECTORS // 8):
        stray_count += count_ones(load_u64(unfound + 8 * word))

    # Where most keys are new, the learning thread would only repeat the search.
    cdef bint searches = missing is None or 2 * stray_count < size
    for word in range(RUN_VECTORS // 8):
        strays = load_u64(unfound + 8 * word)
        while strays and (at := 64 * word + trailing_zeros(strays)) < size:
            key, strays = hashes[at] & mask, strays & strays - 1
            if searches:
                places[at] = number_of(&index, key) << output_bits
            if missing is not None:
                (<Missing*>missing.room(sizeof(Missing)))[0] = Missing(first + at, key)
                missing.size += sizeof(Missing) * (places[at] == 0)
