"""Any number of K classes at once, each learned against its own absence."""

from libc.math cimport INFINITY, isnan

from vwlite.core.batch cimport Row
from vwlite.core.lists cimport Pairs
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.core.row_labels cimport labels_of
from vwlite.tasks.one_against_all cimport OneAgainstAll, is_labelled
from vwlite.tasks.task cimport LOGISTIC, apply_link
from vwlite.rules.example cimport Example, clip
from vwlite.rules.rule cimport Rule


cdef class Multilabel(OneAgainstAll):
    """A class is predicted if its score is above 0. Its output is its probability, if that is
    asked for."""

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.links_classes = config.probabilities

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        cdef size_t index = predictions.row_of(prediction), wrong
        cdef float* scores = predictions.scores_of(index)
        cdef Pairs truths = labels_of(predictions, index)
        for position in range(self.classes):
            if isnan(scores[position]):
                return False
        if example.is_learned:
            if not self.update_classes(example, scores, truths, row.weight, False):
                return False
        for spare in range(self.known_classes, self.classes):
            scores[spare] = -INFINITY
        wrong = truths.count
        for position in range(self.classes):
            wrong += scores[position] > 0
        for at in range(truths.count):
            wrong -= 2 * <size_t>(scores[truths.keys[at] % self.classes] > 0)
        prediction.loss = row.weight * wrong if is_labelled(row) else 0
        for position in range(self.classes if self.probabilities else 0):
            score = clip(scores[position], self.limits)
            chance = apply_link(LOGISTIC, score) if position < self.known_classes else 0
            predictions.outputs_of(index)[position] = chance
        return True
