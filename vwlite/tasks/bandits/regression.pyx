"""Explorers that trust the policy as a regression of the costs, and ask how sure it is.

RegCB: Foster et al., "Practical Contextual Bandits with Regression Oracles", ICML 2018.
SquareCB: Foster and Rakhlin, "Beyond UCB", ICML 2020.
"""

from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, fabsf, isfinite, logf, powf

from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Choice
from vwlite.tasks.bandits.explorers cimport Explorer
from vwlite.tasks.bandits.policies cimport Policies
from vwlite.tasks.stepwise cimport Features
from vwlite.rules.example cimport Range, clip

from vwlite.options.groups import WILDCARD, group_bytes


cdef class Bounding(Explorer):
    """Finds the range in which each action's cost may lie."""

    cdef Range costs
    cdef float mellowness
    cdef bint has_wildcards
    cdef Buffer bounds
    # Under -t, VW's default learner measures sensitivity as plain gradient descent would.
    cdef bint is_plain
    cdef float rate, power_t
    cdef float first_rate  # of the FTRL family, which is all that bare weights have to go by

    def __init__(self, config, float mellowness):
        super().__init__(config)
        self.costs.low, self.costs.high = config.cost_range
        self.mellowness = mellowness if config.cb_mellowness is None else config.cb_mellowness
        patterns = (*config.quadratic, *config.cubic, *config.interactions)
        self.has_wildcards = any([WILDCARD in group_bytes(each) for each in patterns])
        self.bounds = Buffer()
        self.is_plain = config.testonly and "time" in config.rule.scalars
        self.rate, self.power_t = config.learning_rate, config.power_t
        self.first_rate = 1 / max(config.ftrl_beta / config.ftrl_alpha + config.l2, 1e-30)

    cdef int learn(self, Policies policies) except -1 nogil:
        """The logged probability is left out. VW means to do so always, but misses one case."""
        is_last = <bint>(policies.logged.action == policies.count - 1)
        return policies.learn_policy(0, 0, policies.logged.probability if is_last else 1)

    cdef Range* find_bounds(self, Policies policies, const Choice* ranking) except NULL nogil:
        """Return the bounds in the order of the ranking."""
        cdef Range* bounds = <Range*>self.bounds.room(policies.count * sizeof(Range))
        cdef float low = self.costs.low, high = self.costs.high, score, ease
        cdef float slack = self.mellowness * logf(policies.count * policies.counted().examples)
        slack *= (high - low) * (high - low)
        for at in range(policies.count):
            bounds[at], score = self.costs, ranking[at].score
            ease = self.sensitivity(policies, ranking[at], low - 1)
            if score >= low and isfinite(ease):
                bounds[at].low = clip(score - reach(score - low + 1, ease, slack), self.costs)
            ease = self.sensitivity(policies, ranking[at], high + 1)
            if score <= high and isfinite(ease):
                bounds[at].high = clip(score + reach(high + 1 - score, ease, slack), self.costs)
        return bounds

    cdef float sensitivity(self, Policies policies, Choice choice, float label) except? -1 nogil:
        cdef Features features
        cdef float squares = 0, signs = 0, time = policies.tested_weight
        policies.join(&features, policies.actions + choice.action, 0)
        if self.has_wildcards:  # whose crosses VW leaves out
            features.count = min(features.count, policies.linear_count(choice.action))
        if not (self.is_plain or policies.is_fixed):
            return policies.sensitivity(features, choice.score, label)
        for value in features.values[:features.count]:
            squares += value * value
            signs += 1 if value > 0 else -1
        if not self.is_plain:
            return self.first_rate * signs
        if policies.rule.scalars.size:
            time += (<double*>policies.rule.scalars.data)[0]
        return self.rate * powf(time + 1, -self.power_t) * squares

    cdef size_t mark_survivors(self, Policies policies, Choice* ranking) except 0 nogil:
        """Give the value 1 to each action that may be the best, and return how many may."""
        cdef Range* bounds = self.find_bounds(policies, ranking)
        cdef float least_high = FLT_MAX
        for at in range(policies.count):
            least_high = bounds[at].high if bounds[at].high < least_high else least_high
        for at in range(policies.count):
            ranking[at].value = bounds[at].low <= least_high
        return count_marked(ranking, policies.count)


cdef size_t count_marked(Choice* choices, size_t count) noexcept nogil:
    """Return how many have the value 1. If none has, as when bounds are NaN, mark them all."""
    cdef size_t marked = 0
    for at in range(count):
        marked += choices[at].value == 1
    for at in range(0 if marked else count):
        choices[at].value = 1
    return marked or count


cdef float reach(float gap, float ease, float slack) noexcept nogil:
    """Return how far the score can be pushed before the squared loss grows by `slack`."""
    cdef float low = 0, high = gap / ease, middle, excess
    high = FLT_MAX if high > FLT_MAX else high
    if high * gap * gap <= slack:
        return ease * high
    for _ in range(20):
        middle = (high + low) / 2
        excess = middle * (gap * gap - (gap - ease * middle) * (gap - ease * middle)) - slack
        low, high = (low, middle) if excess > 0 else (middle, high)
        if fabsf(excess) <= <float>1e-6 or high - low <= <float>1e-6:
            break
    return ease * low


cdef class RegCB(Bounding):
    """Chooses uniformly among the survivors or, if it is optimistic, the least lower bounds."""

    cdef bint is_optimistic

    def __init__(self, config):
        super().__init__(config, 0.1)
        self.is_optimistic = config.regcbopt

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil:
        policies.rank(0, choices)
        if self.is_optimistic:
            marked = self.mark_lowest(policies, choices)
        else:
            marked = self.mark_survivors(policies, choices)
        for at in range(policies.count):
            choices[at].value /= marked

    cdef size_t mark_lowest(self, Policies policies, Choice* ranking) except 0 nogil:
        cdef Range* bounds = self.find_bounds(policies, ranking)
        cdef float least = INFINITY
        cdef size_t first = policies.count
        for at in range(policies.count):
            least = bounds[at].low if bounds[at].low < least else least
        for at in range(policies.count):
            first = min(first, <size_t>ranking[at].action) if bounds[at].low == least else first
        for at in range(policies.count):
            is_lowest = <bint>(bounds[at].low == least)
            ranking[at].value = ranking[at].action == first if self.first_only else is_lowest
        return count_marked(ranking, policies.count)


cdef class SquareCB(Bounding):
    """An action's probability falls as its score lies further above the best."""

    cdef float scale, exponent
    cdef bint eliminates

    def __init__(self, config):
        super().__init__(config, 0.001)
        self.scale, self.exponent = config.gamma_scale, config.gamma_exponent
        self.eliminates = config.elim

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil:
        cdef size_t best = 0, count = policies.count, marked = count
        cdef float gamma = self.scale * powf(policies.counted().examples, self.exponent), total = 0
        policies.rank(0, choices)
        if self.eliminates:
            marked = self.mark_survivors(policies, choices)
            while not choices[best].value:
                best += 1
        for at in range(best + 1, count):
            if choices[at].value or not self.eliminates:
                gap = choices[at].score - choices[best].score
                choices[at].value = 1 / (marked + (gamma * gap if gap else <float>0))
                total += choices[at].value
        choices[best].value = 1 - total
        return 0 if self.eliminates else self.raise_to_floor(choices, count, self.epsilon, False)
