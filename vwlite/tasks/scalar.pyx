"""The task of predicting one number: for regression, or for two classes."""

from vwlite.core.lanes cimport LANES, load, splat, store
from vwlite.core.predictions cimport Predictions
from vwlite.rules.arithmetic cimport logistic_loss
from vwlite.rules.rule cimport Rule


cdef enum:
    RUN = 256  # rows whose losses are computed together


cdef class ScalarTask(Task):
    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.binary = config.binary
        self.shows_stored_score = (
            bool(config.classweight) or (rule.shows_stored_score and not config.binary)
        )
        self.defers_loss = rule.loss.is_logistic and not config.binary
        self.negative_label, self.positive_label = config.logistic_labels
        self.midpoint = sum(config.logistic_labels) / 2
        self.label_mean, self.label_scale = config.label_mean, config.label_scale
        if self.label_scale:
            self.least_label = self.greatest_label = self.label_mean

    cdef void score(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) noexcept nogil:
        if unlikely(self.label_scale != 0):
            self.rule.score(example, 0, &prediction.raw)
            prediction.raw = self.label_mean + self.label_scale * prediction.raw + row.base
        else:
            self.rule.score(example, row.base, &prediction.raw)

    cdef bint learn_standardized(self, Example* example, Update* update) except -1 nogil:
        """Have the rule learn in its own units. All else stays in those of the label."""
        cdef float mean = self.label_mean, scale = self.label_scale
        cdef float score = (update.scores[0] - mean) / scale
        cdef Update own = update[0]
        own.labels[0], own.scores[0] = (update.labels[0] - mean) / scale, score
        own.limits.low = (update.limits.low - mean) / scale
        own.limits.high = (update.limits.high - mean) / scale
        cdef bint is_finite = self.rule.learn(example, &own)
        if own.scores[0] != score:  # it has predicted afresh
            update.scores[0] = mean + scale * own.scores[0]
        return is_finite

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        return (
            self.predict_and_update(example, row, prediction) and self.finish(example, prediction)
        )

    cdef void finish_rows(self, Predictions predictions, size_t start, size_t stop) noexcept nogil:
        """Compute logistic losses, which in vectors takes a fifth of the time."""
        cdef float[RUN + LANES] scores, labels
        cdef size_t at, count
        negative = splat(self.negative_label)
        spread = splat(self.positive_label - self.negative_label)
        while self.defers_loss and start < stop:
            count = min(stop - start, <size_t>RUN)
            rows, made = predictions.examples.batch.row(start), predictions.of(start)
            store(scores + count, splat(0))
            store(labels + count, splat(0))
            for at in range(count):
                scores[at], labels[at] = made[at].loss, rows[at].label
            for at in range(0, count, 8):
                shares = (load(labels + at) - negative) / spread
                store(scores + at, logistic_loss(load(scores + at), shares))
            for at in range(count):
                if has_label(made + at):
                    made[at].loss = made[at].weight * scores[at]
            start += count
