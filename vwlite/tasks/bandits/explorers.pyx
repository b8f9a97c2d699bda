"""Ways to turn one policy's ranking into a probability for each action."""

from libc.math cimport expf, fabsf
from libc.string cimport memcpy

from vwlite.core.choices cimport sort_by_probability


cdef class Explorer:
    """This base class does not explore: each action's value is its score."""

    def __init__(self, config, float epsilon=0):
        self.epsilon = epsilon if config.epsilon is None else config.epsilon
        self.first_only, self.sorted = config.first_only, Buffer()

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil:
        """List the actions of the example at hand, as -p does. This changes nothing."""
        return policies.rank(0, choices)

    cdef int learn(self, Policies policies) except -1 nogil:
        return policies.learn_policy(0, 0, policies.logged.probability)

    cdef size_t count_best(self, const Choice* ranking, size_t count) noexcept nogil:
        """Return how many actions tie for the first place, within rounding."""
        cdef float best = ranking[0].score
        for at in range(1, 1 if self.first_only else count):
            score = ranking[at].score
            if fabsf(score - best) > <float>1e-4 * (fabsf(score) + fabsf(best)):
                return at
        return 1 if self.first_only else count

    cdef int raise_to_floor(
        self, Choice* choices, size_t count, float epsilon, bint keeps_zeros
    ) except -1 nogil:
        """Give each action at least its share of epsilon, and take that evenly from the likelier
        ones. This is the nearest such distribution: Duchi et al., ICML 2008."""
        if epsilon == 0:
            return 0
        cdef Choice* falling = <Choice*>self.sorted.room(count * sizeof(Choice))
        cdef size_t raised = count
        cdef float total = 0, cut = 0
        memcpy(falling, choices, count * sizeof(Choice))
        sort_by_probability(falling, count)
        while keeps_zeros and falling[raised - 1].value == 0:
            raised -= 1
        cdef float floor = (1 if epsilon > <float>0.999 else epsilon) / raised
        for at in range(raised):
            total += falling[at].value
            excess = ((raised - at - 1) * floor + total - 1) / (at + 1)
            if at == 0 or falling[at].value > excess + floor:
                cut = excess
        for at in range(count):
            if choices[at].value or not keeps_zeros:
                lowered = 0 if epsilon > <float>0.999 else choices[at].value - cut
                choices[at].value = max(lowered, floor)


cdef class Greedy(Explorer):
    def __init__(self, config):
        super().__init__(config, 0.05)

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil:
        policies.rank(0, choices)
        cdef size_t count = policies.count, best = self.count_best(choices, count)
        for at in range(count):
            choices[at].value = self.epsilon / count
        for at in range(best):
            choices[at].value += (<float>1 - self.epsilon) / best


cdef class First(Explorer):
    """Chooses uniformly at first, and then the best action."""

    cdef size_t examples

    def __init__(self, config):
        super().__init__(config)
        self.examples = config.first

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil:
        policies.rank(0, choices)
        cdef bint is_early = policies.counted().examples < self.examples
        for at in range(policies.count):
            choices[at].value = <float>1 / policies.count if is_early else <float>(at == 0)
        return self.raise_to_floor(choices, policies.count, self.epsilon, False)


cdef class Softmax(Explorer):
    cdef float sharpness

    def __init__(self, config):
        super().__init__(config)
        self.sharpness = abs(getattr(config, "lambda"))

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil:
        cdef float total = 0
        policies.rank(0, choices)
        for at in range(policies.count):
            choices[at].value = expf(-self.sharpness * (choices[at].score - choices[0].score))
            total += choices[at].value
        for at in range(policies.count):
            choices[at].value /= total
        return self.raise_to_floor(choices, policies.count, self.epsilon, False)
