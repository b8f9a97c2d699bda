"""K classes, as K outputs with labels -1 and 1. A feature's K cells are adjacent, so a rule
takes eight classes at a time in the lanes of its vectors."""

from libc.math cimport NAN, isnan
from libc.string cimport memcpy, memset

from vwlite.core.bytes cimport trailing_zeros
from vwlite.core.lanes cimport (
    Lanes, any_nan, first_lanes, greater, lane_bits, larger, load, splat, store, where
)
from vwlite.core.predictions cimport Predictions
from vwlite.tasks.gathering cimport copy_outputs
from vwlite.tasks.task cimport LOGISTIC, apply_link
from vwlite.rules.example cimport Update, clip
from vwlite.rules.rule cimport Rule


cdef class OneAgainstAll(Task):
    """Class k has position k - 1, and class 0 the last. With --indexing 0, class k has k."""

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.probabilities = config.probabilities
        self.first_label, self.known_classes = config.first_label, config.known_classes

    cdef void score(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) noexcept nogil:
        cdef float* scores = predictions.scores_of(predictions.row_of(prediction))
        cdef float[MAX_OUTPUTS] last  # a vector's worth would spill into the next row's
        cdef size_t first = 0
        while first < self.classes:
            self.focus(example, first)
            self.rule.score(example, 0, scores + first if example.outputs == MAX_OUTPUTS else last)
            first += MAX_OUTPUTS
        for output in range(example.outputs % MAX_OUTPUTS):
            scores[example.first_output + output] = last[output]

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        cdef float* scores = predictions.scores_of(predictions.row_of(prediction))
        cdef float top = top_score(scores, self.known_classes)
        if isnan(top):
            return False
        before, highest = self.limits, first_reaching(scores, top)
        prediction.truth = self.position_of(row)
        if example.is_learned and not self.learn_classes(example, scores, row):
            return False

        for position in range(self.classes):
            scores[position] = clip(scores[position], before)
        winner = first_reaching(scores, scores[highest])  # as in VW, the first class wins a tie
        self.put_winner(prediction, winner)
        prediction.raw = highest
        prediction.loss = row.weight * (is_labelled(row) and winner != prediction.truth)
        if self.links_classes:
            self.link_scores(scores, predictions.outputs_of(predictions.row_of(prediction)))
        return True

    cdef bint learn_classes(
        self, Example* example, const float* scores, const Row* row
    ) except -1 nogil:
        cdef uint32_t truth = self.position_of(row)
        cdef Pairs truths = Pairs(&truth, NULL, 1)
        if not self.update_classes(example, <float*>scores, truths, row.weight, True):
            return False
        if self.first_label and truth == self.classes - 1:
            self.last_class = <int>row.label
        return True

    cdef bint update_classes(
        self, Example* example, float* scores, Pairs truths, float weight, bint keeps_scores
    ) except -1 nogil:
        """Learn 1 at some rising positions, and -1 at the others. Unless it `keeps_scores`, those
        become the ones that the rule has learned from."""
        self.widen_range(-<int>(truths.count < self.classes))
        self.widen_range(1)
        return weight == 0 or (
            self.update_outputs(example, scores, truths, weight, keeps_scores)
            and self.rule.finish_example(weight)
        )

    cdef bint update_outputs(
        self, Example* example, float* scores, Pairs truths, float weight, bint keeps_scores
    ) except -1 nogil:
        """Take the rule's step. Truths with values but no keys give a label for every position."""
        cdef Update update
        cdef size_t first = 0, taken = 0
        update.limits, update.weight = self.limits, weight
        steps, stride = example.steps, self.rule.table.stride
        while first < self.classes:
            self.focus(example, first)
            store(update.labels, splat(-1))
            if truths.keys == NULL and truths.values != NULL:
                memcpy(update.labels, truths.values + first, example.outputs * sizeof(float))
            while taken < truths.count and truths.keys[taken] - first < MAX_OUTPUTS:
                update.labels[truths.keys[taken] - first] = 1
                taken += 1
            store(update.scores, where(first_lanes(example.outputs), load(scores + first)))
            example.steps = steps + first * example.step_count * stride
            is_finite = self.rule.learn(example, &update)
            example.steps, example.cells = steps, self.rule.table.cells
            if not is_finite:
                return False
            for output in range(0 if keeps_scores else example.outputs):
                scores[first + output] = update.scores[output]
            first += MAX_OUTPUTS
        if example.is_walked and stride == 4:  # the commonest is compiled apart
            copy_outputs(example, self.classes, 4, gathers=False)
        elif example.is_walked:
            copy_outputs(example, self.classes, 8, gathers=False)
        return True

    cdef void link_scores(self, const float* scores, float* outputs) noexcept nogil:
        cdef size_t count = self.known_classes if self.probabilities else self.classes
        cdef float total = 0
        for position in range(count):
            outputs[position] = apply_link(
                LOGISTIC if self.probabilities else self.link, scores[position]
            )
            total += outputs[position]
        if self.probabilities:
            for position in range(count):
                outputs[position] = outputs[position] / total if total > 0 else 1.0 / count
            memset(outputs + count, 0, (self.classes - count) * sizeof(float))


cdef inline float top_score(const float* scores, size_t count) noexcept nogil:
    """Return the highest of some scores, or NaN if any is."""
    cdef Lanes tops = splat(scores[0])
    cdef size_t whole = count - count % MAX_OUTPUTS
    for vector in range(count // MAX_OUTPUTS):
        some = load(scores + vector * MAX_OUTPUTS)
        if any_nan(some):
            return NAN
        tops = larger(some, tops)
    cdef float top = scores[0]
    for lane in range(MAX_OUTPUTS if whole else 0):
        top = max(top, (<float*>&tops)[lane])
    for position in range(whole, count):
        if isnan(scores[position]):
            return NAN
        top = max(top, scores[position])
    return top


cdef inline uint32_t first_reaching(const float* scores, float level) noexcept nogil:
    """Return the first position whose score is at least the level. There must be one."""
    cdef uint32_t at = 0
    while not (found := lane_bits(~greater(splat(level), load(scores + at)))):
        at += MAX_OUTPUTS
    return at + trailing_zeros(found)
