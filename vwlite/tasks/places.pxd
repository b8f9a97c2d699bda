# Finding the places of the examples' cells. In a dense table they are the slots, and a cache may
# give them for a packed one. Otherwise any thread looks up the keys that the index has, and the
# learning thread, which alone adds to it, deals with the few that were missing.

from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport prefetch, prefetch_output
from vwlite.core.lanes cimport Words, load_words, splat_word, store_words
from vwlite.core.predictions cimport Predictions
from vwlite.core.slot_index cimport SlotIndex
from vwlite.core.slot_search cimport MISSING_AHEAD, Missing, Search, search
from vwlite.core.table cimport WeightTable
from vwlite.rules.example cimport LOOKAHEAD


cdef inline Search search_of(WeightTable table, SlotIndex index) noexcept nogil:
    return Search(index.table, table.slot_of(0xffffffffu) >> table.output_bits, table.output_bits)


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
    if index is None or predictions.examples.batch.holds_places():
        with nogil:
            list_slots(table, hashes, places, count)
    else:
        index.catch_up()
        how, memory = search_of(table, index), index.memory  # which the index drops when it grows
        with nogil:
            search(how, hashes, places, count, listed)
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
