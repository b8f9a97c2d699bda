"""Explorers that learn several policies, and let them vote."""

from libc.math cimport exp, sqrtf
from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.choices cimport sort_by_probability
from vwlite.core.predictions cimport Choice
from vwlite.core.vw_random cimport uniform
from vwlite.tasks.bandits.explorers cimport Explorer
from vwlite.tasks.bandits.policies cimport DR, IPS, MTR, Policies


cdef enum:
    MOST_REPEATS = 20  # of an example, for one policy


cdef class Ensemble(Explorer):
    cdef size_t size
    cdef Buffer rankings  # the first policy's, and then that of the one at hand

    def __init__(self, config, size_t size):
        super().__init__(config)
        self.size, self.rankings = size, Buffer()

    cdef Choice* start(self, Policies policies, Choice* votes) except NULL nogil:
        """Clear the votes, which are in the order of the actions. Return room for two rankings."""
        for at in range(policies.count):
            votes[at] = Choice(at, 0, 0)
        return <Choice*>self.rankings.room(2 * policies.count * sizeof(Choice))

    cdef void finish(self, Choice* votes, size_t count) noexcept nogil:
        """Sort the votes, and give them the first policy's scores."""
        cdef Choice* first = <Choice*>self.rankings.data
        sort_by_probability(votes, count)
        for at in range(count):
            first[count + first[at].action].score = first[at].score
        for at in range(count):
            votes[at].score = first[count + votes[at].action].score


cdef class Bag(Ensemble):
    """Each policy learns an example a random number of times: Eckles and Kaptein, "Thompson
    Sampling with the Online Bootstrap", 2014."""

    cdef uint32_t models  # to a policy
    cdef bint greedify

    def __init__(self, config):
        super().__init__(config, config.bag)
        self.models, self.greedify = config.outputs // config.bag, config.greedify

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil:
        cdef Choice* rankings = self.start(policies, choices)
        cdef size_t count = policies.count, best
        cdef float total = 0
        for policy in range(self.size):
            ranking = rankings + (count if policy else 0)
            policies.rank(policy * self.models, ranking)
            best = self.count_best(ranking, count)
            for at in range(count):
                choices[ranking[at].action].score += ranking[at].score
                choices[ranking[at].action].value += <float>1 / best if at < best else 0
        for at in range(count):
            total += choices[at].value
        for at in range(count):
            choices[at].value *= <float>1 / total
        self.raise_to_floor(choices, count, self.epsilon, False)
        self.finish(choices, count)

    cdef int learn(self, Policies policies) except -1 nogil:
        for policy in range(self.size):
            is_fixed = <bint>(self.greedify and policy == 0)
            for _ in range(1 if is_fixed else poisson(uniform(&policies.counted().random_state))):
                policies.learn_policy(policy, policy * self.models, policies.logged.probability)


cdef int poisson(float drawn) noexcept nogil:
    """Return the count, with a mean of 1, that a uniform number stands for."""
    cdef double term = exp(-1), total = term
    cdef int count = 0
    while drawn > total and count < MOST_REPEATS:
        count += 1
        term /= count
        total += term
    return count


cdef class Cover(Ensemble):
    """Each policy is rewarded for the actions that those before it neglect: Agarwal et al., "Taming
    the Monster", ICML 2014."""

    cdef float psi
    cdef bint has_epsilon, keeps_zeros
    cdef Buffer votes, targets

    def __init__(self, config):
        super().__init__(config, config.cover)
        self.psi, self.keeps_zeros = config.psi, config.nounif
        self.has_epsilon = config.epsilon is not None
        self.votes, self.targets = Buffer(), Buffer()

    cdef int explore(self, Policies policies, Choice* choices) except -1 nogil:
        self.vote(policies, choices, NULL)
        epsilon = self.least_probability(policies) * policies.count
        self.raise_to_floor(choices, policies.count, epsilon, self.keeps_zeros)
        self.finish(choices, policies.count)

    cdef int learn(self, Policies policies) except -1 nogil:
        kind, count = policies.cost_type, policies.count
        probability = policies.logged.probability
        targets = policies.find_targets(IPS if kind == IPS else DR, 1, probability, kind == MTR)
        self.targets.size = 0
        self.targets.append(targets, count * sizeof(float))
        votes = <Choice*>self.votes.room(count * sizeof(Choice))
        return self.vote(policies, votes, <float*>self.targets.data)

    cdef float least_probability(self, Policies policies) noexcept nogil:
        cdef float count = policies.count
        if self.has_epsilon:
            return self.epsilon / count
        return min(<float>1 / count, <float>1 / sqrtf(policies.counted().examples * count))

    cdef int vote(self, Policies policies, Choice* votes, const float* targets) except -1 nogil:
        """Have each policy vote and then, if there are targets, learn."""
        cdef Choice* rankings = self.start(policies, votes)
        cdef size_t count = policies.count, best
        cdef float least = self.least_probability(policies), share = <float>1 / self.size
        cdef float total = least * count + (share - least), vote, held
        for policy in range(self.size):
            ranking, model = rankings + (count if policy else 0), policy + 1 if policy else 0
            policies.rank(model, ranking)
            if targets and policy == 0:
                Explorer.learn(self, policies)
            for at in range(count if targets and policy else 0):
                bonus = self.psi * least / (max(votes[at].value, least) / total) if least else 0
                label = targets[at] - bonus
                policies.train(policies.actions + at, model, label, policies.logged.weight)
            best = self.count_best(ranking, count)
            for at in range(best):
                vote, held = share / best, votes[ranking[at].action].value
                if policy:
                    total += vote if held >= least else max(<float>0, vote - (least - held))
                votes[ranking[at].action].value += vote
