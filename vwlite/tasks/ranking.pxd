# Finding the classes with the highest scores, with a row in each lane. Of equals, the first wins.

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.radix_sort cimport Keyed, ascending_key, sort_by_digit
from vwlite.core.wide_lanes cimport (
    LANES, Lanes, Words, any_set, greater, lane_bits, larger, smaller, splat, splat_word,
    where_words,
)


cdef enum:  # up to either of these, inserting is quicker than sorting
    FEW_WANTED = 16
    FEW_CLASSES = 128

cdef enum:
    TOGETHER = 3  # classes, which are as many as the registers hold


cdef struct Insertion:
    Lanes score  # of the new class
    Lanes moved_score  # of that class, or else of the last one that it has displaced
    Words moved  # the position that goes with that score


cdef inline Lanes* room_for_vectors(Buffer buffer, size_t count) except NULL nogil:
    """A vector must lie at a multiple of its size."""
    cdef size_t start = <size_t>buffer.room((count + 1) * sizeof(Lanes))
    return <Lanes*>(start + -start % sizeof(Lanes))


cdef inline int rank_classes(
    Words* best, size_t wanted, const Lanes* scores, size_t count, Buffer scratch
) except -1 nogil:
    """Fill `best` with the positions of the `wanted` highest of `count` scores, in order."""
    tops = room_for_vectors(scratch, wanted)
    if wanted <= FEW_WANTED or count <= FEW_CLASSES:
        rank_by_inserting(best, tops, wanted, scores, count)
    else:
        rank_by_sorting(best, wanted, scores, count, cutoff(tops, wanted, scores, count), scratch)


cdef inline void rank_by_inserting(
    Words* best, Lanes* tops, size_t wanted, const Lanes* scores, size_t count
) noexcept nogil:
    """Insert each class into every lane's list of the highest scores and their positions."""
    cdef uint32_t[TOGETHER] waiting
    cdef size_t filled = 0
    for at in range(wanted):
        tops[at], best[at] = splat(-INFINITY), splat_word(0)
    for position in range(count):
        # Among the first classes, this test would be mispredicted too often to pay.
        if position <= 32 * wanted or any_set(greater(scores[position], tops[wanted - 1])):
            waiting[filled], filled = position, filled + 1
        if filled == TOGETHER or position == count - 1:
            insert_together(best, tops, min(wanted, position + 1), scores, waiting, filled)
            filled = 0


cdef inline void insert_together(
    Words* best, Lanes* tops, size_t ranks, const Lanes* scores, const uint32_t* positions,
    size_t count,
) noexcept nogil:
    """Take up to TOGETHER classes down the lists, so that each rank is loaded and stored once."""
    cdef Insertion[TOGETHER] group
    for member in range(<size_t>TOGETHER):
        position = positions[member] if member < count else 0
        score = scores[position] if member < count else splat(-INFINITY)
        group[member] = Insertion(score, score, splat_word(position))
    for at in range(ranks):
        top, holder = tops[at], best[at]
        for member in range(<size_t>TOGETHER):
            insert_at(&group[member], &top, &holder)
        tops[at], best[at] = top, holder


cdef inline void insert_at(Insertion* new, Lanes* top, Words* holder) noexcept nogil:
    """Where the new class is ahead of one rank, swap that with what is being moved down."""
    swap = where_words(greater(new.score, top[0]), new.moved ^ holder[0])
    top[0], new.moved_score = larger(new.moved_score, top[0]), smaller(new.moved_score, top[0])
    holder[0], new.moved = holder[0] ^ swap, new.moved ^ swap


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
