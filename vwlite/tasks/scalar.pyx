"""The task of predicting one number: for regression, or for two classes."""

from libc.math cimport isfinite, isnan

from vwlite.core.batch cimport HELD_OUT, LABELLED
from vwlite.core.predictions cimport Predictions
from vwlite.tasks.task cimport apply_link
from vwlite.rules.example cimport Update, clip
from vwlite.rules.rule cimport Rule


cdef class ScalarTask(Task):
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
            self.predict_and_update(example, predictions.examples.batch.row(row), prediction)
            and self.finish(example, prediction)
        )

    cdef bint predict_and_update(
        self, Example* example, const Row* row, Prediction* prediction
    ) except -1 nogil:
        """Learn from the example, and complete its prediction. The role and weight are the
        prediction's, which a subclass may have changed."""
        cdef bint learns = example.is_learned
        cdef Update update
        update.labels[0], update.scores[0] = row.label, prediction.raw
        update.weight = prediction.weight
        update.limits = self.limits()
        prediction.score = clip(prediction.raw, update.limits)
        if isnan(prediction.raw):
            return False
        if learns:
            self.widen_range(row.label)
            update.limits = self.limits()
            learns = update.weight > 0
        if learns and not self.rule.learn(example, &update):
            return False

        cdef float learned_from = clip(update.scores[0], update.limits)
        prediction.raw = update.scores[0]
        if not self.shows_stored_score:
            prediction.score = learned_from
        if self.binary:
            prediction.output = 1 if prediction.score > 0 else -1
        else:
            prediction.output = apply_link(self.link, prediction.score)
        if prediction.role == LABELLED or prediction.role == HELD_OUT:
            if self.binary:
                prediction.loss = (
                    update.weight * ((learned_from > 0) != (row.label > self.midpoint))
                )
            else:
                prediction.loss = update.weight * self.rule.loss.value(learned_from, row.label)
        return isfinite(prediction.loss) and isfinite(prediction.output) and not isnan(learned_from)
