"""Learners that ask how easily an example could change its own prediction."""

from libc.math cimport fabsf, logf, sqrtf
from libc.stdint cimport uint64_t

from vwlite.core.batch cimport LABELLED, UNLABELLED, Row
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.learners.scalar cimport ScalarLearner
from vwlite.rules.rule cimport Example, Lesson, Rule, clip


cdef float sensitivity(
    ScalarLearner learner, Example* example, const Row* row, float raw
) noexcept nogil:
    """An example with no label borrows the one that its prediction disagrees with."""
    cdef Lesson lesson
    learner.set_range(&lesson)
    lesson.scores[0], lesson.weight, lesson.labels[0] = raw, row.weight, row.label
    if row.role == UNLABELLED:
        lesson.labels[0] = -1 if raw > 0 else 1
    return learner.rule.sensitivity(example, &lesson)


cdef class ConfidentLearner(ScalarLearner):
    """The confidence is the importance that it would take to bring the prediction to 0."""

    cdef bint after_training

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.after_training = config.confidence_after_training
        self.shows_stored_score = False

    cdef bint step(self, Example* example, Predictions predictions, size_t index) except -1 nogil:
        cdef const Row* row = predictions.examples.batch.row(index)
        cdef Prediction* prediction = predictions.of(index)
        cdef float ease = 0
        if not self.after_training:
            ease = sensitivity(self, example, row, prediction.raw)
        if not self.settle(example, row, prediction):
            return False
        if self.after_training:
            ease = sensitivity(self, example, row, prediction.raw)
        prediction.confidence = fabsf(prediction.score) / ease
        return True


cdef class ActiveLearner(ScalarLearner):
    """Asks for a label by the toss of a biased coin, and weighs it by the inverse of the bias:
    Beygelzimer, Hsu, Langford and Zhang, "Agnostic Active Learning Without Constraints", NIPS 2010.
    """

    cdef float mellowness
    cdef uint64_t random_state
    cdef double time
    cdef double loss_sum
    cdef readonly uint64_t queries

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.mellowness, self.random_state = config.mellowness, config.random_seed
        self.shows_stored_score = False

    @property
    def run_state(self):
        return [self.random_state, self.time, self.loss_sum, self.queries]

    def restore_run_state(self, state):
        self.random_state, self.time, self.loss_sum, self.queries = state

    cdef bint step(self, Example* example, Predictions predictions, size_t index) except -1 nogil:
        cdef const Row* row = predictions.examples.batch.row(index)
        cdef Prediction* prediction = predictions.of(index)
        cdef float chance
        if self.learns and row.role == LABELLED:
            chance = self.chance_of_query(example, row, prediction.raw)
            if self.uniform() < chance:
                prediction.weight /= chance
                self.queries += 1
            else:
                prediction.role, prediction.weight = UNLABELLED, 0
        if not self.settle(example, row, prediction):
            return False
        self.time += prediction.weight
        if prediction.role == LABELLED:
            self.loss_sum += prediction.loss
        return True

    cdef float chance_of_query(self, Example* example, const Row* row, float raw) noexcept nogil:
        cdef float time = self.time
        cdef Lesson limits
        if time <= 1:
            return 1
        self.set_range(&limits)
        cdef float bound = self.mellowness * (logf(time + 1) + 1e-4) / (time + 1e-4)
        cdef float gap = fabsf(clip(raw, &limits)) / sensitivity(self, example, row, raw) / time
        cdef float error = min(max(self.loss_sum / time, 0.0), 1.0)
        if gap <= sqrtf(bound) * min(<float>1, sqrtf(error + gap)) + bound:
            return 1
        cdef float root = (sqrtf(bound) + sqrtf(bound + 4 * gap * bound)) / 2 * gap
        return root * root

    cdef float uniform(self) noexcept nogil:
        """VW's generator, so that a seed picks the same examples."""
        self.random_state = 0xeece66d5deece66dull * self.random_state + 2147483647ull
        return (self.random_state >> 25 & 0x7fffff) / <float>(1 << 23)
