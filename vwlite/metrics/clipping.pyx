"""How often the clipping of scores, and not the weights, decides a finished model's predictions."""

cimport cython
from libc.math cimport NAN
from libc.stdint cimport uint64_t

from vwlite.core.batch cimport HELD_OUT, LABELLED, UNLABELLED
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.metrics.histogram cimport Histogram


@cython.final
cdef class Clipping:
    """Watches the rows that are predicted without being learned. Until a model is finished, the
    range of its labels is still growing, so the rows that it learns say nothing."""

    cdef readonly uint64_t predictions
    cdef readonly uint64_t changed_classes  # under --oaa: a tie at a limit picked another class
    cdef readonly Histogram overshoots  # otherwise: each clipped score, less the limit it passed
    cdef unsigned roles  # a bit for each that is watched
    cdef bint training
    cdef float min_prediction, max_prediction  # NaN if not given

    def __init__(self, config):
        self.overshoots = Histogram(dropped_bits=20)  # so few bins stay in the processor's cache
        self.training = not config.testonly
        self.min_prediction = NAN if config.min_prediction is None else config.min_prediction
        self.max_prediction = NAN if config.max_prediction is None else config.max_prediction
        if config.oaa or _shows_scores(config):
            self.roles = 1 << HELD_OUT
            if config.testonly or (config.solves_in_rounds and config.oaa):  # by the final model
                self.roles |= 1 << LABELLED
            if config.testonly or config.predictions is not None:
                self.roles |= 1 << UNLABELLED

    def add(self, Predictions predictions not None, size_t start, size_t stop):
        cdef const Prediction* prediction
        cdef size_t row
        if not predictions.examples.start <= start <= stop <= predictions.examples.stop:
            raise IndexError(start, stop)
        if not self.roles:
            return
        with nogil:
            for row in range(start, stop):
                prediction = predictions.of(row)
                if self.roles >> prediction.role & 1:
                    self.predictions += 1
                    if prediction.raw != prediction.score:
                        self.count(predictions, row)

    cdef inline int count(self, Predictions predictions, size_t row) except -1 nogil:
        cdef const Prediction* prediction = predictions.of(row)
        if predictions.classes > 1:
            self.changed_classes += not self.is_given(
                predictions.scores_of(row)[<size_t>prediction.score]
            )
            return 0
        cdef float limit = prediction.score, label = predictions.examples.batch.row(row).label
        cdef float overshoot = max(min(prediction.raw - limit, <float>1e38), <float>-1e38)
        if self.is_given(limit):
            return 0
        if prediction.role != UNLABELLED:
            # A label within the range clears the clipping, but under -t it may be a placeholder.
            if label == limit or (self.training and (label > limit) != (overshoot > 0)):
                return 0
        return self.overshoots.add(overshoot, 1)

    cdef inline bint is_given(self, float limit) noexcept nogil:
        return limit == self.min_prediction or limit == self.max_prediction

    @property
    def state(self):
        counts = {"predictions": self.predictions, "changed_classes": self.changed_classes}
        return {"overshoots": self.overshoots.state, **counts}

    def merge(self, state):
        self.overshoots.merge(state["overshoots"])
        self.predictions += state["predictions"]
        self.changed_classes += state["changed_classes"]


def _shows_scores(config):
    """Return whether the size of a clipped score matters, beyond its sign."""
    saturates = config.loss_function == "logistic" and config.link in ("logistic", "glf1")
    return not (config.binary or config.loss_function == "hinge" or saturates)
