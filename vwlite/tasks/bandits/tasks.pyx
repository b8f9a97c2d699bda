"""The bandit tasks: learning from a log, and simulating one from classes."""

from libc.stdint cimport uint64_t

from vwlite.core.batch cimport BAD_ACTION, LABELLED, UNLABELLED, Row
from vwlite.core.choices cimport sample
from vwlite.core.lists cimport Pairs, extremes
from vwlite.core.predictions cimport Choice, Prediction, Predictions
from vwlite.core.row_labels cimport labels_of
from vwlite.core.vw_random cimport uniform
from vwlite.tasks.bandits.explorers cimport Explorer
from vwlite.tasks.bandits.policies cimport DR, Logged, Policies
from vwlite.rules.rule cimport Rule

from vwlite.registry import load


cdef enum:
    FIRST_DRAW = 53980556  # the seed of VW's first one, whatever --random_seed is


cdef class Exploring(Policies):
    cdef Explorer explorer

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.explorer = load(config.explorer.kernel)(config)

    cdef Choice* explore(self, size_t index, Predictions predictions) except NULL nogil:
        self.take_actions(predictions.examples, index)
        self.explorer.explore(self, predictions.choices_of(index))
        if not self.can_learn and predictions.examples.batch.row(index).role == LABELLED:
            self.tested_weight += predictions.examples.batch.row(index).weight
        return predictions.choices_of(index)

    cdef int learn_logged(self) except -1 nogil:
        self.explorer.learn(self)
        self.counted().examples += 1


cdef class Bandit(Exploring):
    """For off-policy evaluation, a Prediction's `score` is the probability of the logged action,
    `raw` is that action's score, and `confidence` is the score that the policy expects."""

    cdef bint explores, counts_from_one

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.explores, self.counts_from_one = config.task.explores, not config.task.is_multiline
        self.classes = 1

    cdef bint decide(
        self, size_t index, Prediction* prediction, Predictions predictions, bint learns
    ) except -1 nogil:
        cdef const Row* row = predictions.examples.batch.row(index)
        cdef Pairs label = labels_of(predictions, index)
        cdef const Choice* choices = self.explore(index, predictions)
        cdef float estimate = 0
        prediction.output = choices.action + self.counts_from_one
        if row.role == UNLABELLED:
            return True
        if label.count != 2 or label.keys[0] >= self.count:  # as only in a damaged cache
            prediction.fault = BAD_ACTION
            return False
        self.logged = Logged(label.keys[0], label.values[0], label.values[1], row.weight)
        prediction.confidence = 0
        for at in range(self.count):
            probability = choices[at].value if self.explores else <float>(at == 0)
            prediction.confidence += probability * choices[at].score
            if choices[at].action == self.logged.action:
                prediction.score, prediction.raw = probability, choices[at].score
        if learns:
            self.learn_logged()
            if self.cost_type == DR and not self.explores:
                estimate = (<float*>self.estimates.data)[choices.action]
        correction = (self.logged.cost - estimate) / self.logged.probability
        prediction.loss = row.weight * (estimate + correction * prediction.score)
        return True


cdef class Cbify(Exploring):
    """Draws a class, and learns only whether that one was right."""

    cdef float right_cost, wrong_cost, sign
    cdef bint has_costs, has_absolute_loss
    cdef uint64_t idle_draws  # for rows that are only predicted, which must change no model
    cdef uint64_t* draws  # those, or the counter's

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.right_cost, self.wrong_cost = config.loss0, config.loss1
        self.has_costs, self.has_absolute_loss = config.cbify_cs, config.cs_absolute_loss
        self.sign = -1 if config.flip_loss_sign and not self.has_costs else 1

    cdef size_t run(
        self, Predictions predictions, size_t start, size_t stop, bint learns
    ) except? 0:
        self.draws = &self.counted().draws if learns else &self.idle_draws
        return Exploring.run(self, predictions, start, stop, learns)

    cdef bint decide(
        self, size_t index, Prediction* prediction, Predictions predictions, bint learns
    ) except -1 nogil:
        cdef const Row* row = predictions.examples.batch.row(index)
        cdef const Choice* choices = self.explore(index, predictions)
        cdef uint64_t seed = FIRST_DRAW + self.draws[0]
        cdef float probability, miss, cost
        cdef const Choice* drawn = sample(choices, self.count, uniform(&seed), &probability)
        self.draws[0] += 1
        for at in range(self.count):
            predictions.scores_of(index)[choices[at].action] = choices[at].score
        prediction.raw = prediction.score = drawn.action
        prediction.output = drawn.action + 1
        if row.role == UNLABELLED:
            return True
        if self.has_costs:
            miss = self.cost_of(labels_of(predictions, index), prediction)
            cost = self.right_cost + (self.wrong_cost - self.right_cost) * miss
            prediction.loss = row.weight * (miss if self.has_absolute_loss else prediction.raw)
        else:
            prediction.truth, miss = <size_t>row.label - 1, row.label != prediction.output
            cost = self.sign * (self.wrong_cost if miss else self.right_cost)
            prediction.loss = row.weight * miss
        if learns:
            self.logged = Logged(drawn.action, cost, probability, row.weight)
            self.learn_logged()
        return True

    cdef float cost_of(self, Pairs listed, Prediction* prediction) noexcept nogil:
        """Return the drawn class's cost, and set its regret. One that is not listed is dearest."""
        cdef float cheapest, cost
        extremes(listed, &cheapest, &cost)
        for at in range(listed.count):
            cost = listed.values[at] if listed.keys[at] == prediction.output else cost
        prediction.raw = cost - cheapest
        return cost
