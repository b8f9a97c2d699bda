"""The learner of one number: regression and two-class problems."""

from libc.math cimport isfinite, isnan

from vwlite.core.batch cimport HELD_OUT, LABELLED
from vwlite.core.predictions cimport Predictions
from vwlite.tasks.task cimport apply_link
from vwlite.rules.rule cimport Lesson, Rule, clip


cdef class ScalarLearner(Learner):
    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.binary = config.binary
        self.shows_stored_score = (
            bool(config.classweight) or (rule.shows_stored_score and not config.binary)
        )
        self.midpoint = sum(config.logistic_labels) / 2

    cdef void score(self, Example* example, Predictions predictions, size_t row) noexcept nogil:
        self.rule.score(example, predictions.examples.batch.row(row).base, &predictions.of(row).raw)

    cdef bint step(self, Example* example, Predictions predictions, size_t row) except -1 nogil:
        cdef Prediction* prediction = predictions.of(row)
        return (
            self.settle(example, predictions.examples.batch.row(row), prediction)
            and self.finish(prediction)
        )

    cdef bint settle(
        self, Example* example, const Row* row, Prediction* prediction
    ) except -1 nogil:
        """Learn from the example, and complete its prediction. The role and weight are the
        prediction's, which a subclass may have changed."""
        cdef bint learns = self.learns and prediction.role == LABELLED
        cdef Lesson lesson
        lesson.labels[0], lesson.scores[0] = row.label, prediction.raw
        lesson.weight = prediction.weight
        self.set_range(&lesson)
        prediction.score = clip(prediction.raw, &lesson)
        if isnan(prediction.raw):
            return False
        if learns:
            self.widen_range(row.label)
            self.set_range(&lesson)
            learns = lesson.weight > 0
        if learns and not self.rule.learn(example, &lesson):
            return False

        cdef float learned_from = clip(lesson.scores[0], &lesson)
        prediction.raw = lesson.scores[0]
        if not self.shows_stored_score:
            prediction.score = learned_from
        if self.binary:
            prediction.output = 1 if prediction.score > 0 else -1
        else:
            prediction.output = apply_link(self.link, prediction.score)
        if prediction.role == LABELLED or prediction.role == HELD_OUT:
            if self.binary:
                prediction.loss = (
                    lesson.weight * ((learned_from > 0) != (row.label > self.midpoint))
                )
            else:
                prediction.loss = lesson.weight * self.rule.loss.value(learned_from, row.label)
        return isfinite(prediction.loss) and isfinite(prediction.output) and not isnan(learned_from)
