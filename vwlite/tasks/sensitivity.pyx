"""Tasks that ask how easily an example could change its own prediction."""

from libc.math cimport INFINITY, NAN, fabsf, isnan, logf, sqrtf
from libc.stdint cimport uint64_t

from vwlite.core.batch cimport LABELLED, UNLABELLED, Row
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.core.vw_random cimport uniform
from vwlite.tasks.scalar cimport ScalarTask
from vwlite.rules.example cimport Example, Update, clip
from vwlite.rules.rule cimport Rule


cdef float sensitivity(Rule rule, Example* example, const Row* row, float score) noexcept nogil:
    """Return how far a unit of importance would move the example's score, given the loss's
    derivative at `score`. An example with no label borrows the one that `score` disagrees with."""
    cdef Update update
    update.scores[0], update.weight, update.labels[0] = score, row.weight, row.label
    if row.role == UNLABELLED:
        update.labels[0] = -1 if score > 0 else 1
    return rule.sensitivity(example, &update)


cdef class ConfidenceTask(ScalarTask):
    """The confidence is the importance that it would take to bring the prediction to 0."""

    cdef bint after_training

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.after_training = config.confidence_after_training
        self.shows_stored_score = bool(config.classweight)

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        cdef float score, ease = 0
        if not self.after_training:
            # As in VW, a labelled example's dloss is taken at 0, the boundary between the classes.
            score = clip(prediction.raw, self.limits) if row.role == UNLABELLED else 0
            ease = sensitivity(self.rule, example, row, score)
        if not self.predict_and_update(example, row, prediction):
            return False
        score = clip(prediction.raw, self.limits)
        if self.after_training:  # but before the rule's clock moves on
            ease = sensitivity(self.rule, example, row, score)
        prediction.confidence = fabsf(score) / ease
        if isnan(prediction.confidence):  # whose sign, which -p shows, depends on the processor
            prediction.confidence = -NAN
        return self.finish(example, prediction)


cdef class ActiveTask(ScalarTask):
    """A biased coin decides whether to ask for a label, which then weighs the bias's inverse:
    Beygelzimer, Hsu, Langford and Zhang, "Agnostic Active Learning Without Constraints", NIPS 2010.
    """

    cdef float mellowness
    cdef uint64_t random_state
    cdef double time, loss_sum
    cdef readonly uint64_t queries

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.mellowness, self.random_state = config.mellowness, config.random_seed
        self.time = config.initial_t
        self.shows_stored_score = self.defers_loss = False

    @property
    def run_state(self):
        return [self.random_state, self.time, self.loss_sum, self.queries]

    def restore_run_state(self, state):
        self.random_state, self.time, self.loss_sum, self.queries = state

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        if example.is_learned:
            self.widen_range(row.label)  # as in VW, whether or not the label is then asked for
            chance = self.chance_of_query(example, row, prediction.raw)
            if uniform(&self.random_state) < chance < INFINITY:  # infinite if nothing can move
                prediction.weight /= chance
                self.queries += 1
            else:
                prediction.role, prediction.weight, example.is_learned = UNLABELLED, 0, False
        if not self.predict_and_update(example, row, prediction):
            return False
        if not self.finish(example, prediction):
            return False
        self.time += prediction.weight
        if prediction.role == LABELLED:
            self.loss_sum += prediction.loss
        return True

    cdef float chance_of_query(self, Example* example, const Row* row, float raw) noexcept nogil:
        cdef float time = self.time
        if time <= 1:
            return 1
        cdef float score = clip(raw, self.limits)
        cdef float bound = self.mellowness * (logf(time + 1) + 1e-4) / (time + 1e-4)
        cdef float gap = fabsf(score) / sensitivity(self.rule, example, row, score) / time
        cdef float error = min(max(self.loss_sum / time, 0.0), 1.0)
        if gap <= sqrtf(bound) * min(<float>1, sqrtf(error + gap)) + bound:
            return 1
        cdef float root = (sqrtf(bound) + sqrtf(bound + 4 * gap * bound)) / 2 * gap
        return root * root
