"""Which columns a round visits, and when there is no need of another round."""

from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport qsort

from vwlite.core.buffer cimport Buffer
from vwlite.core.splitmix cimport draw_below, scramble
from vwlite.model.descent.objective cimport Objective
from vwlite.model.descent.quadratic cimport Quadratic


cdef enum:
    MOST_SWEEPS = 20  # in a round of `active` or `centred`

cdef double SWEEP_GOAL = 0.1  # the share of its largest violation that such a round may leave
cdef double EXACT_FIT = 1e-6  # an objective this far below the first step's gain counts as none


cdef struct Shortfall:  # the largest of each, over the bias and the columns
    double violation
    double gain  # by which one step would lower the objective


cdef struct Candidate:
    double step_size
    size_t column


def make_selector(config, objective):
    selectors = {
        "centred": Centred,
        "active": Active,
        "cyclic": Selector,
        "shuffle": Shuffle,
        "random": Random,
        "greedy": Greedy,
        "thrifty": Thrifty,
    }
    return selectors[config.feature_selector](config, objective)


cdef class Selector:
    """A round takes one step in the bias, and then one in each column that the selector picks.
    This base class picks them all, in order. Each class has a selector of its own."""

    cdef double rate, tolerance
    cdef size_t top_k
    cdef uint64_t seed, stream, random_state

    def __init__(self, config, Objective objective not None):
        self.rate, self.tolerance = config.learning_rate, config.cd_tol
        self.top_k = min(config.selector_top_k or 2**32, len(objective.columns))
        self.seed, self.stream = config.random_seed, max(objective.output, 0)

    def reseed(self, uint64_t round_number):
        self.random_state = scramble(scramble(scramble(self.seed) + round_number) + self.stream)

    def improve(self, Quadratic model not None, double objective):
        """Do a round's steps. False if the model is good enough without them."""
        cdef Buffer memory = Buffer()
        cdef uint32_t* order = <uint32_t*>memory.extend(model.size * sizeof(uint32_t))
        with nogil:
            self.pick(order, model.size)
            model.sweep(order, model.size, self.rate, False)
        return True

    cdef void pick(self, uint32_t* order, size_t count) noexcept nogil:
        for at in range(count):
            order[at] = at

    def is_settled(self, Quadratic model not None, double largest_move):
        return self.tolerance > 0 and largest_move <= self.tolerance


cdef class Shuffle(Selector):
    def __init__(self, config, objective):
        super().__init__(config, objective)
        self.stream = 0  # every class takes the same order

    cdef void pick(self, uint32_t* order, size_t count) noexcept nogil:
        Selector.pick(self, order, count)
        shuffle(order, count, &self.random_state)


cdef class Random(Selector):
    cdef void pick(self, uint32_t* order, size_t count) noexcept nogil:
        for at in range(count):
            order[at] = draw_below(count, &self.random_state)

    def is_settled(self, Quadratic model not None, double largest_move):
        """The draws may have missed the very columns that would move."""
        cdef size_t column = 0
        if not super().is_settled(model, largest_move):
            return False
        with nogil:
            while column < model.size and step_size(model, column) <= self.tolerance:
                column += 1
        return column == model.size


cdef class Greedy(Selector):
    def improve(self, Quadratic model not None, double objective):
        with nogil:
            model.step_bias(self.rate)
            for _ in range(self.top_k):
                best = Candidate(0, 0)
                for column in range(model.size):
                    candidate = Candidate(step_size(model, column), column)
                    if candidate.step_size > best.step_size:
                        best = candidate
                if best.step_size == 0:
                    break
                model.step(best.column, self.rate, False)
        return True


cdef class Thrifty(Selector):
    def improve(self, Quadratic model not None, double objective):
        cdef Buffer memory = Buffer()
        cdef Candidate* ranking = <Candidate*>memory.extend(model.size * sizeof(Candidate))
        with nogil:
            model.step_bias(self.rate)
            for at in range(model.size):
                ranking[at] = Candidate(step_size(model, at), at)
            qsort(ranking, model.size, sizeof(Candidate), largest_first)
            for at in range(self.top_k):
                model.step(ranking[at].column, self.rate, False)
        return True


cdef int largest_first(const void* left, const void* right) noexcept nogil:
    cdef Candidate first = (<Candidate*>left)[0], second = (<Candidate*>right)[0]
    if first.step_size != second.step_size:
        return 1 if first.step_size < second.step_size else -1
    return (first.column > second.column) - (first.column < second.column)


cdef class Active(Selector):
    """Several full steps over just the columns that matter, after Yuan, Ho and Lin, "An Improved
    GLMNET for L1-regularized Logistic Regression", JMLR, 2012."""

    cdef Shortfall at_zero
    cdef bint centres

    def __init__(self, config, Objective objective not None):
        """Take the problem's scale from the zero model, wherever the rounds start."""
        super().__init__(config, objective)
        zeros = Buffer(len(objective.columns) * sizeof(double))
        model = Quadratic(objective, zeros, 0, objective.margins(zeros, 0))
        self.at_zero = find_active(model, Buffer())

    def improve(self, Quadratic model not None, double objective):
        cdef Buffer active = Buffer()
        cdef Shortfall shortfall = find_active(model, active)
        cdef uint32_t* order = <uint32_t*>active.data
        cdef size_t count = active.size // sizeof(uint32_t)
        if self.tolerance > 0 and self.is_close(shortfall, objective):
            return False
        with nogil:
            for _ in range(MOST_SWEEPS):
                shuffle(order, count, &self.random_state)
                if model.sweep(order, count, 1, self.centres) <= SWEEP_GOAL * shortfall.violation:
                    break
        return True

    cdef bint is_close(self, Shortfall shortfall, double objective) noexcept:
        """Violations have their columns' units, so a column of large values would hide all the
        others. Gains have none."""
        objective = max(objective, EXACT_FIT * self.at_zero.gain)
        return (
            shortfall.violation <= self.tolerance * self.at_zero.violation
            and shortfall.gain <= self.tolerance ** 2 * objective
        )

    def is_settled(self, model, largest_move):
        return False  # the next round's violation will tell


cdef class Centred(Active):
    """The same columns, each of whose steps moves the bias too."""

    def __cinit__(self):
        self.centres = True


cdef Shortfall find_active(Quadratic model, Buffer active) except *:
    """List the columns that have a weight or a violation."""
    cdef Shortfall largest = Shortfall(0, 0)
    with nogil:
        loss = model.along_bias()
        note(&largest, fabs(loss.slope), loss.curvature)
        for column in range(model.size):
            model.objective.columns.check_wanted()
            loss = model.along(column)
            violation = model.violation(column, loss)
            note(&largest, violation, loss.curvature + model.objective.l2)
            if violation > 0 or model.weight(column) != 0:
                (<uint32_t*>active.extend(sizeof(uint32_t)))[0] = column
    return largest


cdef inline void note(Shortfall* largest, double violation, double curvature) noexcept nogil:
    largest.violation = max(violation, largest.violation)
    if curvature > 0:
        largest.gain = max(violation / curvature * violation / 2, largest.gain)


cdef inline double step_size(Quadratic model, size_t column) except -1 nogil:
    model.objective.columns.check_wanted()
    return fabs(model.best_weight(column, model.along(column)) - model.weight(column))


cdef void shuffle(uint32_t* items, size_t count, uint64_t* state) noexcept nogil:
    for at in range(1, count):
        other = draw_below(at + 1, state)
        items[at], items[other] = items[other], items[at]
