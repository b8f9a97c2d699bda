from libc.math cimport isfinite, isnan

from vwlite.core.batch cimport HELD_OUT, LABELLED, Row
from vwlite.core.bytes cimport inlined_bint
from vwlite.core.predictions cimport Prediction
from vwlite.tasks.task cimport Task, apply_link
from vwlite.rules.example cimport Example, Update, clip


cdef class ScalarTask(Task):
    cdef bint binary, shows_stored_score
    cdef float midpoint  # between the negative and the positive label

    cdef inline inlined_bint predict_and_update(
        self, Example* example, const Row* row, Prediction* prediction
    ) except -1 nogil:
        """Learn from the example, and complete its prediction. The role and weight are the
        prediction's, which a subclass may have changed."""
        cdef Update update
        update.labels[0], update.scores[0] = row.label, prediction.raw
        update.weight = prediction.weight
        prediction.score = clip(prediction.raw, self.limits)
        if isnan(prediction.raw):
            return False
        if example.is_learned:
            self.widen_range(row.label)
            update.limits = self.limits
            if update.weight > 0 and not self.rule.learn(example, &update):
                return False

        cdef float learned_from = clip(update.scores[0], self.limits)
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

    cdef inline bint finish(self, Example* example, Prediction* prediction) except -1 nogil:
        """Tell the rule that the example is over, if it was learned. Return False on overflow."""
        if example.is_learned and prediction.weight > 0:
            return self.rule.finish_example(prediction.weight)
        return True
