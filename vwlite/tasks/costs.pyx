"""Cost-sensitive learning, by regression on each cost: Beygelzimer, Langford and Zadrozny,
"Weighted One-Against-All", AAAI 2005. The prediction is whatever has the least score.

A Prediction's `raw` is here the regret: the winner's cost, less the least one.
"""

from libc.math cimport INFINITY, expf, isfinite
from libc.stdint cimport uint32_t

from vwlite.core.batch cimport BAD_COST_LABEL, UNLABELLED
from vwlite.core.lists cimport Pairs, extremes
from vwlite.core.predictions cimport Choice, Prediction, Predictions
from vwlite.core.row_labels cimport labels_of
from vwlite.tasks.one_against_all cimport OneAgainstAll
from vwlite.tasks.stepwise cimport StepwiseTask
from vwlite.tasks.viewer cimport Viewer, start_viewing, view
from vwlite.rules.rule cimport Rule


cdef class CostsByClass(StepwiseTask):
    """Each of K classes has a model, at the position that --oaa would give it."""

    cdef uint32_t first_label
    cdef bint has_absolute_loss
    cdef OneAgainstAll together  # which scores and learns eight classes at a time

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.first_label, self.has_absolute_loss = config.first_label, config.cs_absolute_loss
        defers_penalties = "gravity" in config.rule.scalars and (config.l1 or config.l2)
        if self.classes > 1 and not defers_penalties:  # or each step would move the next's score
            self.together = OneAgainstAll(config, rule)

    cdef bint decide(
        self, size_t index, Prediction* prediction, Predictions predictions, bint learns
    ) except -1 nogil:
        row, features = predictions.examples.batch.row(index), predictions.examples.extent(index)
        cdef Pairs listed = labels_of(predictions, index)
        cdef float* scores = predictions.scores_of(index)
        cdef uint32_t label, position, lowest = self.first_label and self.last_class != 0
        cdef uint32_t winner = 0
        cdef float least = INFINITY, cost = 0, cheapest, dearest
        cdef bint is_done = self.visit_together(index, prediction, predictions, learns)
        for at in range(listed.count or self.classes):
            label = listed.keys[at] if listed.count else lowest + at
            position = (label + self.classes - self.first_label) % self.classes
            if learns and not is_done:
                scores[position] = self.train(features, position, listed.values[at], row.weight)
            elif not is_done:
                scores[position] = self.score_of(features, position)
            if learns and self.first_label and position == self.classes - 1:
                self.last_class = self.classes if label else 0
            if scores[position] < least or (scores[position] == least and label < winner):
                least, winner, prediction.score = scores[position], label, position
                cost = listed.values[at] if listed.count else 0
        prediction.output, prediction.zero_is_last = winner, self.first_label and winner == 0
        if row.role != UNLABELLED:
            extremes(listed, &cheapest, &dearest)
            prediction.raw = cost - cheapest
            prediction.loss = row.weight * (cost if self.has_absolute_loss else prediction.raw)
        return True

    cdef bint visit_together(
        self, size_t index, Prediction* prediction, Predictions predictions, bint learns
    ) except -1 nogil:
        """Score all the classes at once, and learn them, if that gives what single steps would."""
        row, cells = predictions.examples.batch.row(index), self.rule.table.cells
        cdef Pairs listed = labels_of(predictions, index)
        cdef float* scores = predictions.scores_of(index)
        cdef bint suits = self.together is not None and listed.count in (0, self.classes)
        for at in range(listed.count if learns else 0):
            suits &= listed.keys[at] == at + self.first_label
            suits &= self.least_label <= listed.values[at] <= self.greatest_label
        if not suits or row.weight == 0:
            return False
        cdef Viewer viewer = start_viewing(
            self.rule.table, NULL, self.places, self.values, self.classes
        )
        viewer.example.is_learned = viewer.example.is_walked = learns
        view(&viewer, cells, predictions.examples.extent(index), self.steps, self.visits)
        self.together.score(&viewer.example, row, prediction, predictions)
        self.together.limits, listed.keys, listed.count = self.limits, NULL, 0
        for score in scores[:self.classes]:
            self.has_overflowed |= not isfinite(score)
        if learns and not self.has_overflowed:
            self.has_overflowed = not self.together.update_outputs(
                &viewer.example, scores, listed, row.weight, False
            )
        return True


cdef class CostsByAction(StepwiseTask):
    """One model scores each line of an event. A Prediction's `truth` is the winner's position, and
    its `confidence` is the probability of the first of the cheapest."""

    cdef bint classifies, ranks, has_probabilities

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.classifies = config.csoaa_ldf in ("mc", "multiline-classifier")
        self.ranks, self.has_probabilities = config.csoaa_rank, config.probabilities
        self.keeps_time = False

    cdef bint decide(
        self, size_t index, Prediction* prediction, Predictions predictions, bint learns
    ) except -1 nogil:
        self.take_actions(predictions.examples, index)
        row, actions, count = predictions.examples.batch.row(index), self.actions, self.count
        cdef Pairs listed = labels_of(predictions, index)
        cdef Choice* choices = predictions.choices_of(index)
        cdef float cheapest, dearest, cost
        if listed.count != count:  # as only in a damaged cache
            prediction.fault = BAD_COST_LABEL
            return False
        cdef float* scores = <float*>self.scores.room(count * sizeof(float))
        self.score_actions(0, scores)
        for at in range(count):
            choices[at] = Choice(at, scores[at], scores[at])
        if self.has_probabilities:
            put_probabilities(choices, count)
        winner = self.winner_of(choices, listed)
        prediction.truth, prediction.output = winner, listed.keys[winner]
        if row.role == UNLABELLED:
            return True
        prediction.confidence = choices[extremes(listed, &cheapest, &dearest)].value
        prediction.raw = listed.values[winner] - cheapest
        prediction.loss = row.weight * listed.values[winner]
        for at in range(count if learns else 0):
            cost = listed.values[at]
            if not self.classifies:
                self.train(actions + at, 0, cost, row.weight)
            elif cost == cheapest:
                self.train(actions + at, 0, -1, row.weight * (dearest - cheapest))
            else:
                self.train(actions + at, 0, 1, row.weight * (cost - cheapest))
        return True

    cdef size_t winner_of(self, const Choice* choices, Pairs listed) noexcept nogil:
        cdef size_t best = 0
        for at in range(1, listed.count):
            if self.has_probabilities:
                best = at if choices[at].value > choices[best].value else best
            elif choices[at].score < choices[best].score or (
                self.ranks and choices[at].score == choices[best].score
                and listed.keys[at] < listed.keys[best]
            ):
                best = at
        return best


cdef void put_probabilities(Choice* choices, size_t count) noexcept nogil:
    cdef float total = 0
    for at in range(count):
        choices[at].value = 1 / (1 + expf(min(choices[at].score, <float>80)))
        total += choices[at].value
    for at in range(count):
        choices[at].value /= total
