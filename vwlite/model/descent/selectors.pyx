"""Which columns a round visits, and when there is no need of another round."""

from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport qsort

from vwlite.core.buffer cimport Buffer
from vwlite.core.splitmix cimport draw_below, scramble
from vwlite.model.descent.objective cimport Derivatives


cdef enum:
    MOST_SWEEPS = 20  # in a round of `active` or `centred`

cdef double SWEEP_GOAL = 0.1  # the share of its largest violation that such a round may leave
cdef double EXACT_FIT = 1e-6  # an objective this far below the first step's gain counts as none


cdef struct Shortfall:  # the largest of each, over the bias and the columns
    double violation
    double gain  # by which one step would lower the objective


def make_selector(config, output):
    selectors = {
        "centred": Centred,
        "active": Active,
        "cyclic": Selector,
        "shuffle": Shuffle,
        "random": Random,
        "greedy": Greedy,
        "thrifty": Thrifty,
    }
    name = config.feature_selector
    return selectors[name](config, stream=0 if name == "shuffle" else output)


cdef class Selector:
    """This base class visits every column in order. Each class has a selector of its own."""

    def __init__(self, config, uint64_t stream):
        self.rate, self.tolerance = config.learning_rate, config.cd_tol
        self.top_k = config.selector_top_k or 2**32
        self.seed, self.stream = config.random_seed, stream

    cdef int calibrate(self, Quadratic at_zero) except -1:
        """Take the problem's scale from the zero model, wherever the rounds start."""
        return 0

    cdef void reseed(self, uint64_t round_number) noexcept:
        self.random_state = scramble(scramble(scramble(self.seed) + round_number) + self.stream)

    cdef bint improve(self, Quadratic model, double objective) except -1:
        """Do a round's steps. False if the model is good enough without them."""
        with nogil:
            model.step_bias(self.rate)
        self.visit_columns(model)
        return True

    cdef int visit_columns(self, Quadratic model) except -1:
        cdef size_t column
        with nogil:
            for column in range(model.size):
                visit(model, column, self.rate)
        return 0

    cdef bint is_settled(self, Quadratic model, double largest_move) except -1:
        return self.tolerance > 0 and largest_move <= self.tolerance


cdef class Shuffle(Selector):
    cdef int visit_columns(self, Quadratic model) except -1:
        cdef Buffer memory = Buffer()
        cdef uint32_t* order = <uint32_t*>memory.extend(model.size * sizeof(uint32_t))
        cdef size_t at
        with nogil:
            for at in range(model.size):
                order[at] = at
            shuffle(order, model.size, &self.random_state)
            for at in range(model.size):
                visit(model, order[at], self.rate)
        return 0


cdef class Random(Selector):
    cdef int visit_columns(self, Quadratic model) except -1:
        cdef size_t _
        with nogil:
            for _ in range(model.size):
                visit(model, draw_below(model.size, &self.random_state), self.rate)
        return 0

    cdef bint is_settled(self, Quadratic model, double largest_move) except -1:
        """The draws may have missed the very columns that would move."""
        cdef size_t column = 0
        if not Selector.is_settled(self, model, largest_move):
            return False
        with nogil:
            while column < model.size and step_size(model, column) <= self.tolerance:
                column += 1
        return column == model.size


cdef struct Candidate:
    double step_size
    size_t column


cdef class Greedy(Selector):
    cdef int visit_columns(self, Quadratic model) except -1:
        cdef Candidate best, candidate
        cdef size_t _, column
        with nogil:
            for _ in range(min(self.top_k, model.size)):
                best = Candidate(0, 0)
                for column in range(model.size):
                    candidate = Candidate(step_size(model, column), column)
                    if candidate.step_size > best.step_size:
                        best = candidate
                if best.step_size == 0:
                    break
                visit(model, best.column, self.rate)
        return 0


cdef class Thrifty(Selector):
    cdef int visit_columns(self, Quadratic model) except -1:
        cdef Buffer memory = Buffer()
        cdef Candidate* ranking = <Candidate*>memory.extend(model.size * sizeof(Candidate))
        cdef size_t at
        with nogil:
            for at in range(model.size):
                ranking[at] = Candidate(step_size(model, at), at)
            qsort(ranking, model.size, sizeof(Candidate), largest_first)
            for at in range(min(self.top_k, model.size)):
                visit(model, ranking[at].column, self.rate)
        return 0


cdef int largest_first(const void* left, const void* right) noexcept nogil:
    cdef Candidate first = (<Candidate*>left)[0], second = (<Candidate*>right)[0]
    if first.step_size != second.step_size:
        return 1 if first.step_size < second.step_size else -1
    return (first.column > second.column) - (first.column < second.column)


cdef class Active(Selector):
    """Several full steps over just the columns that matter, after Yuan, Ho and Lin, "An Improved
    GLMNET for L1-regularized Logistic Regression", JMLR, 2012."""

    cdef Shortfall at_zero

    cdef int calibrate(self, Quadratic at_zero) except -1:
        self.at_zero = find_active(at_zero, Buffer())
        return 0

    cdef bint improve(self, Quadratic model, double objective) except -1:
        cdef Buffer active = Buffer()
        cdef Shortfall shortfall = find_active(model, active)
        cdef uint32_t* order = <uint32_t*>active.data
        cdef size_t _, count = active.size // sizeof(uint32_t)
        if self.tolerance > 0 and self.is_close(shortfall, objective):
            return False
        with nogil:
            for _ in range(MOST_SWEEPS):
                shuffle(order, count, &self.random_state)
                if self.sweep(model, order, count) <= SWEEP_GOAL * shortfall.violation:
                    break
        return True

    cdef double sweep(self, Quadratic model, const uint32_t* order, size_t count) except -1 nogil:
        """Step in the bias and in each column, and return the largest violation that was met."""
        cdef double worst = model.step_bias(1)
        cdef size_t at
        for at in range(count):
            worst = max(visit(model, order[at], 1), worst)
        return worst

    cdef bint is_close(self, Shortfall shortfall, double objective) noexcept:
        """Violations have their columns' units, so a column of large values would hide all the
        others. Gains have none."""
        objective = max(objective, EXACT_FIT * self.at_zero.gain)
        return (
            shortfall.violation <= self.tolerance * self.at_zero.violation
            and shortfall.gain <= self.tolerance ** 2 * objective
        )

    cdef bint is_settled(self, Quadratic model, double largest_move) except -1:
        return False  # the next round's violation will tell


cdef class Centred(Active):
    """The same columns, each of whose steps moves the bias too."""

    cdef double sweep(self, Quadratic model, const uint32_t* order, size_t count) except -1 nogil:
        cdef double worst = model.step_bias(1)
        cdef size_t at
        for at in range(count):
            model.objective.check_wanted()
            model.prefetch_column(order[min(at + 2, count - 1)])
            worst = max(model.step_with_bias(order[at]), worst)
        model.step_bias(1)
        return worst


cdef Shortfall find_active(Quadratic model, Buffer active) except *:
    """List the columns that have a weight or a violation."""
    cdef Shortfall largest = Shortfall(0, 0)
    cdef Derivatives loss
    cdef double violation
    cdef size_t column
    with nogil:
        loss = model.along_bias()
        note(&largest, fabs(loss.slope), loss.curvature)
        for column in range(model.size):
            model.objective.check_wanted()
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


cdef inline double visit(Quadratic model, size_t column, double rate) except -1 nogil:
    """Take a step in one weight, and return the violation that it had."""
    model.objective.check_wanted()
    cdef Derivatives loss = model.along(column)
    cdef double violation = model.violation(column, loss)
    model.step(column, loss, rate)
    return violation


cdef inline double step_size(Quadratic model, size_t column) except -1 nogil:
    model.objective.check_wanted()
    return fabs(model.best_weight(column, model.along(column)) - model.weight(column))


cdef void shuffle(uint32_t* items, size_t count, uint64_t* state) noexcept nogil:
    cdef size_t at, other
    for at in range(1, count):
        other = draw_below(at + 1, state)
        items[at], items[other] = items[other], items[at]
