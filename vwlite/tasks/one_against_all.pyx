"""K classes, as K outputs with labels -1 and 1. A feature's K cells are adjacent, so a rule
takes eight classes at a time in the lanes of its vectors."""

from libc.math cimport NAN, isnan
from libc.stdint cimport uint32_t

from vwlite.core.batch cimport HELD_OUT, LABELLED, Row
from vwlite.core.bytes cimport trailing_zeros
from vwlite.core.lanes cimport (
    LANES, Lanes, any_nan, choose, equal, first_lanes, greater, lane_bits, lane_numbers, larger,
    load, splat, splat_word, store, store_offsets, store_words, where, where_words,
)
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.tasks.task cimport LOGISTIC, Task, apply_link
from vwlite.rules.example cimport MAX_OUTPUTS, Example, Update, clip
from vwlite.rules.rule cimport Rule


cdef class OneAgainstAll(Task):
    """Class k has position k - 1, and class 0 the last. With --indexing 0, class k has k."""

    cdef bint probabilities
    cdef uint32_t first_label

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.probabilities = config.probabilities
        self.first_label = config.indexing != 0

    cdef inline void focus(self, Example* example, size_t first_output) noexcept nogil:
        example.first_output, example.has_prefetched = first_output, False
        example.outputs = min(self.classes - first_output, <size_t>MAX_OUTPUTS)
        example.cells = self.rule.table.cells + first_output * self.rule.table.stride
        used = where_words(first_lanes(example.outputs), ~splat_word(0))
        store_words(example.lanes_used, used)
        stride_bits = trailing_zeros(self.rule.table.stride)
        store_offsets(example.lane_offsets, used & lane_numbers(), stride_bits)

    cdef void score(self, Example* example, Predictions predictions, size_t row) noexcept nogil:
        cdef float* scores = predictions.scores_of(row)
        cdef float[MAX_OUTPUTS] last  # a vector's worth would spill into the next row's
        cdef size_t first = 0
        while first < self.classes:
            self.focus(example, first)
            self.rule.score(example, 0, scores + first if example.outputs == MAX_OUTPUTS else last)
            first += MAX_OUTPUTS
        for output in range(example.outputs % MAX_OUTPUTS):
            scores[example.first_output + output] = last[output]

    cdef bint step(self, Example* example, Predictions predictions, size_t row) except -1 nogil:
        cdef Prediction* prediction = predictions.of(row)
        cdef float* scores = predictions.scores_of(row)
        cdef const Row* source = predictions.examples.batch.row(row)
        cdef bint labelled = source.role == LABELLED or source.role == HELD_OUT
        cdef uint32_t label = <uint32_t>source.label if labelled else 0
        cdef float top = greatest(scores, self.classes)
        if isnan(top):
            return False
        before = self.limits()
        highest = first_reaching(scores, top)
        prediction.truth = (label + self.classes - self.first_label) % self.classes
        if example.is_learned:
            if not self.learn_classes(example, scores, prediction.truth, source.weight):
                return False
            if self.first_label and prediction.truth == self.classes - 1:
                self.last_class = label

        for position in range(self.classes):
            scores[position] = clip(scores[position], before)
        winner = first_reaching(scores, scores[highest])  # as in VW, the first class wins a tie
        prediction.zero_is_last = self.last_class == 0
        prediction.raw, prediction.score = highest, winner
        prediction.output = winner + self.first_label
        if prediction.zero_is_last and winner == self.classes - 1:
            prediction.output = 0
        prediction.loss = source.weight * (labelled and winner != prediction.truth)
        if self.links_classes:
            self.link_scores(scores, predictions.outputs_of(row))
        return True

    cdef bint learn_classes(
        self, Example* example, const float* scores, uint32_t truth, float weight
    ) except -1 nogil:
        cdef Update update
        cdef size_t first = 0
        self.widen_range(-1)
        self.widen_range(1)
        update.limits = self.limits()
        update.weight = weight
        if weight == 0:
            return True
        while first < self.classes:
            self.focus(example, first)
            is_truth = equal(lane_numbers(), splat_word(truth - first))
            store(update.labels, choose(is_truth, splat(1), splat(-1)))
            store(update.scores, where(first_lanes(example.outputs), load(scores + first)))
            if not self.rule.learn(example, &update):
                return False
            first += MAX_OUTPUTS
        return self.rule.finish_example(weight)

    cdef void link_scores(self, const float* scores, float* outputs) noexcept nogil:
        cdef float total = 0
        for position in range(self.classes):
            outputs[position] = apply_link(
                LOGISTIC if self.probabilities else self.link, scores[position]
            )
            total += outputs[position]
        if self.probabilities:
            for position in range(self.classes):
                outputs[position] = outputs[position] / total if total > 0 else 1.0 / self.classes


cdef inline float greatest(const float* scores, size_t count) noexcept nogil:
    """Return the greatest score, or NaN if any is NaN."""
    cdef Lanes tops = splat(scores[0])
    cdef float[LANES] each
    for at in range((count + LANES - 1) // LANES):
        present = first_lanes(min(count - at * LANES, <size_t>LANES))
        tops = larger(tops, choose(present, load(scores + at * LANES), tops))
        if any_nan(tops):
            return NAN
    store(each, tops)
    return max(each[0], each[1], each[2], each[3], each[4], each[5], each[6], each[7])


cdef inline uint32_t first_reaching(const float* scores, float level) noexcept nogil:
    """Return the first position whose score is at least the level. There must be one."""
    cdef uint32_t at = 0
    while not (found := lane_bits(~greater(splat(level), load(scores + at)))):
        at += LANES
    return at + trailing_zeros(found)
