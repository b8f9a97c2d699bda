# Looking many hashes up in a SlotIndex at once, which any thread may do.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones, load_u64, prefetch, prefetch_output, trailing_zeros
from vwlite.core.lanes cimport (
    LANES, Mask, Words, equal, first_lanes, lane_bits, load_entries, load_words, splat_word,
    store_words, where_words,
)
from vwlite.core.slot_index cimport KEYS_AHEAD, HashTable, number_of


cdef enum:
    RUN_VECTORS = 48
    RUN = RUN_VECTORS * LANES  # features that are taken through each loop together
    MISSING_AHEAD = 24  # how far to prefetch in a list of Missing
    CACHED_BITS = 15  # of an index so small that prefetching would only cost time


cdef struct Search:
    HashTable index
    uint32_t mask  # which turns a hash into its key
    int output_bits  # by which a key's number is shifted, to give its place


cdef struct Missing:
    uint32_t position, key


cdef inline int search(
    Search how, const uint32_t* hashes, uint32_t* places, size_t count, Buffer missing
) except -1 nogil:
    """Look up each hash's key. List those that are not found in `missing`, unless that is None."""
    cdef size_t first = 0
    while first < count:
        search_run(how, hashes + first, places + first, count - first, first, missing)
        first += RUN


cdef inline int search_run(
    Search how, const uint32_t* hashes, uint32_t* places, size_t left, size_t first, Buffer missing
) except -1 nogil:
    """Most keys are at their home, where vectors find them. Only the others are searched for."""
    index, mask, output_bits = how.index, how.mask, how.output_bits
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
