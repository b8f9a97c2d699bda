"""The probabilities and the order of examples' classes, from their scores."""

from libc.stdint cimport uint8_t

from vwlite.core.bytes cimport prefetch
from vwlite.core.exponential cimport exponential
from vwlite.core.wide_lanes cimport (
    LANES, Lanes, Words, choose, greater, larger, load_text, smaller, splat, where
)
from vwlite.tasks.ranking cimport rank_classes, room_for_vectors


cdef class ClassScores:
    """Works on a block of rows at once, with a row in each lane, so that no row waits on a branch.

    Call `move_to` before asking about a row.
    """

    def __init__(
        self, Predictions predictions not None, size_t stop, ScoreScale scale, size_t known,
        size_t wanted,
    ):
        self.predictions, self.last_row = predictions, stop - 1
        self.scale, self.known, self.wanted = scale, known, wanted
        self.vectors, self.scratch, self.block_rows = Buffer(), Buffer(), LANES

    cdef int read_block(self, size_t start) except -1 nogil:
        cdef size_t count = self.predictions.classes, padded = count + 3  # they are loaded in fours
        cdef uint32_t[LANES] offsets
        cdef Lanes* scores = room_for_vectors(self.vectors, padded + self.wanted)
        self.start, self.stop = start, start + LANES
        self.probabilities, self.best = <float*>scores, <uint32_t*>(scores + padded)
        for lane in range(<size_t>LANES):
            offsets[lane] = min(lane, self.last_row - start) * count * sizeof(float)
        cdef const float* rows = self.predictions.scores_of(start)
        for four in range(padded // 4):
            load_text(<uint8_t*>(rows + 4 * four), offsets, <Words*>scores + 4 * four)
            for line in range(LANES // 4):  # as much of the next block
                prefetch(rows + LANES * (count + 4 * four) + 16 * line)
        if self.wanted:
            rank_classes(<Words*>self.best, self.wanted, scores, self.known, self.scratch)
        if self.scale != UNSHARED:
            make_probabilities(scores, self.known, self.scale)
            for spare in range(self.known, count):
                scores[spare] = splat(0)


cdef void make_probabilities(Lanes* scores, size_t count, ScoreScale scale) noexcept nogil:
    """Replace the scores with probabilities that sum to 1."""
    cdef Lanes total = splat(0), part = splat(0)
    if scale == MEAN_LABELS:
        for at in range(count):
            scores[at] = smaller(larger((scores[at] + splat(1)) * splat(0.5), splat(0)), splat(1))
    else:
        make_shares(scores, count, scale == LOGITS)
    for at in range(count):
        part = part + scores[at]
        if at % 16 == 15 or at == count - 1:  # added one by one, small shares would be lost
            total, part = total + part, splat(0)
    has_shares = greater(total, splat(0))
    for at in range(count):
        scores[at] = choose(has_shares, scores[at] * (splat(1) / total), splat(1.0 / count))


cdef inline void make_shares(Lanes* scores, size_t count, bint is_softmax) noexcept nogil:
    """Replace each score with its sigmoid, or else with exp(score - top). Each stage is a loop of
    its own, so that the processor overlaps several of its steps."""
    cdef Lanes top = scores[0] if is_softmax else splat(0)
    for at in range(count if is_softmax else 0):
        top = larger(scores[at], top)
    for at in range(count):
        scores[at] = exponential(larger(top - scores[at], splat(-80)))
    for at in range(count):
        one = where(greater(splat(1e37), scores[at]), splat(1))  # or 0, where exp levels off
        scores[at] = one / (scores[at] + splat(not is_softmax))
