"""K classes whose probabilities are the softmax of their scores: Bridle, "Probabilistic
Interpretation of Feedforward Classification Network Outputs", 1990.

The slope of the log loss in a class's score is its probability, less 1 for the true class. That is
also the slope of the logistic loss at the class's log odds against all others. So the rules learn
as they do one against all, but are given those log odds in place of the scores.
"""

from libc.math cimport expf, isfinite, log1p, logf
from libc.stdint cimport uint32_t

from vwlite.core.batch cimport Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.tasks.one_against_all cimport OneAgainstAll, is_labelled
from vwlite.rules.example cimport Example
from vwlite.rules.rule cimport Rule


cdef class Multinomial(OneAgainstAll):
    cdef Buffer log_odds

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.log_odds = Buffer(self.classes * sizeof(float))

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        cdef const float* scores = predictions.scores_of(predictions.row_of(prediction))
        cdef uint32_t winner = 0
        cdef float others = 0  # the odds of all other classes against the winner
        for position in range(self.known_classes):
            if not isfinite(scores[position]):
                return False
            winner = position if scores[position] > scores[winner] else winner
        cdef float top = scores[winner]
        for position in range(self.known_classes):
            others += expf(scores[position] - top) if position != winner else 0
        prediction.truth = self.position_of(row)
        surprise = top - scores[prediction.truth] + <float>log1p(others)
        prediction.loss = row.weight * surprise if is_labelled(row) else 0
        if not isfinite(prediction.loss):
            return False
        if example.is_learned:
            if not self.learn_classes(example, self.find_log_odds(scores, winner, others), row):
                return False
        self.put_winner(prediction, winner)
        prediction.raw = winner
        cdef float* probabilities = predictions.outputs_of(predictions.row_of(prediction))
        for position in range(self.classes if self.links_classes else 0):
            share = expf(scores[position] - top) if position < self.known_classes else 0
            probabilities[position] = share / (1 + others)
        return True

    cdef const float* find_log_odds(
        self, const float* scores, uint32_t winner, float others
    ) noexcept nogil:
        cdef float* log_odds = <float*>self.log_odds.data
        cdef float lead
        for position in range(self.known_classes):
            lead = scores[position] - scores[winner]
            log_odds[position] = lead - logf(<float>1 + max(others - expf(lead), <float>0))
        # A spare class takes no share, but learns to be unlikely, ready for a rare new word.
        for position in range(self.known_classes, self.classes):
            log_odds[position] = scores[position] - scores[winner] - logf(<float>1 + others)
        log_odds[winner] = -logf(max(others, <float>1e-30))
        return log_odds
