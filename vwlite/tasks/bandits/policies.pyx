"""Learning to rank actions from the cost of the one that was logged. The four ways are compared in
Bietti, Agarwal and Langford, "A Contextual Bandit Bake-off", JMLR 2021."""

from libc.stdlib cimport qsort
from libc.string cimport memset

from vwlite.core.choices cimport by_score
from vwlite.rules.example cimport clip
from vwlite.rules.rule cimport Rule

from vwlite.options.config import OPTIONS


cdef enum:
    FEW_ACTIONS = 128  # that are quicker ranked by counting, which has no branch to mispredict


cdef class Policies(StepwiseTask):
    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.cost_type = OPTIONS["cb_type"].choices.index(config.cb_type)
        self.least_probability, self.has_constant = config.clip_p, not config.noconstant
        self.targets, self.estimates = Buffer(), Buffer()
        self.counters = Buffer(sizeof(Counters) + 2 * (config.bag or 1) * sizeof(uint64_t))
        self.counted().random_state = config.random_seed

    cdef int rank(self, uint32_t model, Choice* ranking) except -1 nogil:
        """List the actions by a model's rising score, and then by their position."""
        cdef size_t count = self.count
        cdef float* scores = <float*>self.scores.room(count * sizeof(float))
        cdef uint32_t[FEW_ACTIONS] ties
        cdef int lower
        self.score_actions(model, scores)
        if count > FEW_ACTIONS:
            for at in range(count):
                ranking[at] = Choice(at, scores[at], scores[at])
            qsort(ranking, count, sizeof(Choice), by_score)
            return 0
        memset(ties, 0, count * sizeof(uint32_t))
        for at in range(count):
            score, lower = scores[at], 0
            for other in range(count):
                lower += scores[other] < score
            ranking[lower + ties[lower]] = Choice(at, score, score)
            ties[lower] += 1

    cdef int learn_policy(self, uint32_t policy, uint32_t model, float probability) except -1 nogil:
        cdef uint64_t* seen = <uint64_t*>(self.counted() + 1) + 2 * policy
        cdef float clipped = max(probability, self.least_probability), weight
        if self.cost_type == MTR:
            seen[0] += 1
            seen[1] += self.count
            weight = self.logged.weight * (<float>1 / clipped * (<float>seen[0] / <float>seen[1]))
            self.train(self.actions + self.logged.action, model, self.logged.cost, weight)
            return 0
        targets = self.find_targets(self.cost_type, model + 1, clipped, True)
        for at in range(self.count):
            self.train(self.actions + at, model, targets[at], self.logged.weight)

    cdef float* find_targets(
        self, CostType kind, uint32_t cost_model, float probability, bint trains
    ) except NULL nogil:
        """Return an estimate of each action's cost. Under DR, `estimates` has the cost model's."""
        cdef float* targets = <float*>self.targets.room(self.count * sizeof(float))
        cdef float* estimates = <float*>self.estimates.room(self.count * sizeof(float))
        cdef Logged logged = self.logged
        cdef float score = 0
        for at in range(self.count):
            if kind == DR and trains and at == logged.action:
                weight = logged.weight / logged.probability
                score = self.train(self.actions + at, cost_model, logged.cost, weight)
            elif kind == DR:
                score = self.score_of(self.actions + at, cost_model)
            targets[at] = estimates[at] = clip(score, self.limits) if kind == DR else 0
        error = logged.cost - targets[logged.action]
        targets[logged.action] += error if kind == DM else error / probability
        return targets
