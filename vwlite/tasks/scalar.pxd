from libc.float cimport FLT_MAX
from libc.math cimport fabsf, isfinite, isnan

from vwlite.core.batch cimport HELD_OUT, LABELLED, Row
from vwlite.core.bytes cimport inlined_bint, unlikely
from vwlite.core.predictions cimport Prediction
from vwlite.tasks.gathering cimport scatter
from vwlite.tasks.task cimport Task, apply_link
from vwlite.rules.example cimport Example, Update, clip


cdef inline bint has_label(const Prediction* prediction) noexcept nogil:
    return prediction.role == LABELLED or prediction.role == HELD_OUT


cdef class ScalarTask(Task):
    cdef bint binary, shows_stored_score
    cdef bint defers_loss  # `loss` holds the score that it is of, until `finish_rows`
    cdef float negative_label, positive_label, midpoint
    cdef float label_mean, label_scale  # the rule's 0 and unit, unless the scale is 0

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
            if update.weight > 0 and not self.update_rule(example, &update):
                return False

        cdef float learned_from = clip(update.scores[0], self.limits)
        prediction.raw = update.scores[0]
        if not self.shows_stored_score:
            prediction.score = learned_from
        if self.binary:
            prediction.output = 1 if prediction.score > 0 else -1
        else:
            prediction.output = apply_link(self.link, prediction.score)
        if isnan(learned_from) or not isfinite(prediction.output):
            return False
        if has_label(prediction) and not self.put_loss(prediction, learned_from, row.label):
            return False
        if example.is_walked and self.rule.table.stride == 4:  # each stride is compiled apart
            scatter(example, 4)
        elif example.is_walked:
            scatter(example, 8)
        return True

    cdef inline inlined_bint update_rule(self, Example* example, Update* update) except -1 nogil:
        if unlikely(self.label_scale != 0):
            return self.learn_standardized(example, update)
        return self.rule.learn(example, update)

    cdef bint learn_standardized(self, Example* example, Update* update) except -1 nogil

    cdef inline inlined_bint put_loss(
        self, Prediction* prediction, float score, float label
    ) noexcept nogil:
        """Return False if the loss is not finite."""
        if self.binary:
            prediction.loss = prediction.weight * ((score > 0) != (label > self.midpoint))
            return True
        if self.defers_loss and prediction.weight * (fabsf(score) + <float>1) <= FLT_MAX:  # a bound
            prediction.loss = score
            return True
        cdef float loss = prediction.weight * self.rule.loss.value(score, label)
        prediction.loss = score if self.defers_loss else loss
        return isfinite(loss)

    cdef inline bint finish(self, Example* example, Prediction* prediction) except -1 nogil:
        """Tell the rule that the example is over, if it was learned. Return False on overflow."""
        if example.is_learned and prediction.weight > 0:
            return self.rule.finish_example(prediction.weight)
        return True
