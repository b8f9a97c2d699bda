# Finding the classes with the highest scores, with a row in each lane. Of equals, the first wins.

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.lanes cimport (
    LANES, Lanes, Words, any_set, choose_words, greater, lane_bits, larger, smaller, splat,
    splat_word,
)
from vwlite.core.radix_sort cimport Keyed, ascending_key, sort_by_digit


cdef enum:  # up to either of these, inserting is quicker than sorting
    FEW_WANTED = 16
    FEW_CLASSES = 128


cdef inline int rank_classes(
    Words* best, size_t wanted, const Lanes* scores, size_t count, Buffer scratch
) except -1 nogil:
    """Fill `best` with the positions of the `wanted` highest of `count` scores, in order."""
    tops = <Lanes*>scratch.room(wanted * sizeof(Lanes))
    if wanted <= FEW_WANTED or count <= FEW_CLASSES:
        rank_by_inserting(best, tops, wanted, scores, count)
    else:
        rank_by_sorting(best, wanted, scores, count, cutoff(tops, wanted, scores, count), scratch)


cdef inline void rank_by_inserting(
    Words* best, Lanes* tops, size_t wanted, const Lanes* scores, size_t count
) noexcept nogil:
    """Insert each class into every lane's list of the highest scores and their positions."""
    for at in range(wanted):
        tops[at], best[at] = splat(-INFINITY), splat_word(0)
    for position in range(count):
        score = moved_score = scores[position]
        moved = splat_word(position)
        # Among the first classes, this test would be mispredicted too often to pay.
        if position > 32 * wanted and not any_set(greater(score, tops[wanted - 1])):
            continue
        for at in range(wanted):
            top, holder = tops[at], best[at]
            is_ahead = greater(score, top)
            tops[at], moved_score = larger(moved_score, top), smaller(moved_score, top)
            best[at] = choose_words(is_ahead, moved, holder)
            moved = choose_words(is_ahead, holder, moved)


cdef inline Lanes cutoff(
    Lanes* tops, size_t wanted, const Lanes* scores, size_t count
) noexcept nogil:
    """Return a score that at least `wanted` classes reach: the least top of that many groups."""
    cdef Lanes least = splat(INFINITY)
    for group in range(wanted):
        tops[group] = splat(-INFINITY)
    for stretch in range(count // wanted):
        for group in range(wanted):
            tops[group] = larger(scores[stretch * wanted + group], tops[group])
    for group in range(wanted):
        least = smaller(tops[group], least)
    return least


cdef inline int rank_by_sorting(
    Words* best, size_t wanted, const Lanes* scores, size_t count, Lanes least, Buffer scratch
) except -1 nogil:
    """Sort each lane's classes, but for those whose score is below `least`."""
    cdef Keyed* spare = <Keyed*>scratch.room((1 + LANES) * count * sizeof(Keyed))
    cdef Keyed* lists = spare + count
    cdef size_t[LANES] sizes
    memset(sizes, 0, sizeof(sizes))
    for position in range(count):
        reaching = ~lane_bits(greater(least, scores[position]))
        for lane in range(<size_t>LANES):  # a class that falls short is overwritten by the next
            lists[lane * count + sizes[lane]].place = position
            sizes[lane] += reaching >> lane & 1
    for lane in range(<size_t>LANES):
        listed = lists + lane * count
        for at in range(sizes[lane]):
            listed[at].key = ~ascending_key((<const float*>(scores + listed[at].place))[lane])
        for shift in range(0, 32, 16):
            sort_by_digit(listed, spare, sizes[lane], shift, 8)
            sort_by_digit(spare, listed, sizes[lane], shift + 8, 8)
        for at in range(wanted):
            (<uint32_t*>(best + at))[lane] = listed[at].place
