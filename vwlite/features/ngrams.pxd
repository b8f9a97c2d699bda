# N-grams, which may skip: appended to a run of features, in VW's order.

from libc.stdint cimport uint32_t

from vwlite.features.lineage cimport Lineage
from vwlite.features.feature_slice cimport MAX_ORDER, FeatureSlice


cdef enum:
    NGRAM_MULTIPLIER = 27942141  # by which VW folds one word's hash into the next


cdef inline double count_ngrams(size_t features, size_t longest, size_t skips) noexcept nogil:
    cdef double total = 0, gap_tuples
    cdef size_t skipped
    for length in range(2, longest + 1):
        gap_tuples = 1  # the ways to spread `skipped` over length - 1 gaps
        for skipped in range(skips + 1):
            if length + skipped <= features:
                total += gap_tuples * (features - length - skipped + 1)
            gap_tuples = gap_tuples * (skipped + length - 1) / (skipped + 1)
    return total


cdef inline int append_ngrams(
    FeatureSlice* run, size_t longest, size_t skips, Lineage lineage
) except -1 nogil:
    """Append the slice's n-grams to it. It must have room for them."""
    cdef size_t originals = run.count, skipped
    cdef size_t[MAX_ORDER] gaps
    cdef uint32_t folded
    for length in range(2, min(longest, originals) + 1):
        for at in range(length - 1):
            gaps[at] = 0
        skipped = 0
        while True:
            for first in range(originals - length - skipped + 1):
                word = run.hashes + first
                folded = word[0]
                for at in range(length - 1):
                    word += 1 + gaps[at]
                    if lineage is None:
                        folded = folded * <uint32_t>NGRAM_MULTIPLIER + word[0]
                    else:
                        folded = lineage.join(folded, word[0], c"^")
                run.hashes[run.count], run.values[run.count] = folded, 1
                run.count += 1
            if not next_gaps(gaps, length - 1, &skipped, min(skips, originals - length)):
                break


cdef inline bint next_gaps(size_t* gaps, size_t count, size_t* total, size_t most) noexcept nogil:
    """Step to the next tuple, in lexicographic order, whose sum is at most `most`."""
    for at in reversed(range(count)):
        if total[0] < most:
            gaps[at] += 1
            total[0] += 1
            return True
        total[0] -= gaps[at]
        gaps[at] = 0
    return False
