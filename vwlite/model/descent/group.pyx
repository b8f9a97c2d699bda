"""One class's weights, and the round that improves them."""

from libc.math cimport fabs, isfinite

from vwlite.core.buffer cimport Buffer
from vwlite.model.descent.objective cimport Objective
from vwlite.model.descent.quadratic cimport Quadratic
from vwlite.rules.coord_descent cimport join, split

from vwlite.core.errors import DataError
from vwlite.model.descent.selectors import make_selector


cpdef enum Status:  # models store these numbers
    RUNNING
    CONVERGED
    STALLED  # no fraction of a round's move lowered the objective


cdef int MOST_TRIALS = 30
cdef double LEAST_GAIN = 0.01  # as a share of what the slopes promise
cdef double ROUNDING = 1e-12  # a relative change that the objective's sum cannot tell from none


cdef class Group:
    """A round depends only on its number and on the weights and bias that it starts from, which is
    what makes resuming exact. It replaces `weights`, and never changes them in place."""

    cdef Objective objective
    cdef object selector
    cdef readonly Buffer weights  # float64
    cdef readonly double bias
    cdef readonly double value  # of the objective
    cdef readonly int status
    cdef Buffer margins

    def __init__(self, config, columns, at, Buffer weights not None, double bias, int status):
        """Start the class at position `at` from these weights."""
        self.objective = Objective(config, columns, at)
        self.weights, self.bias, self.status = weights, bias, status
        self.margins = self.objective.margins(weights, bias)
        self.value = self.objective.value(weights, self.margins)
        self.selector = make_selector(config, self.objective)

    @property
    def nonzero_count(self):
        cdef size_t count = 0
        for column in range(self.objective.columns.size()):
            count += (<double*>self.weights.data)[column] != 0
        return count

    def run_round(self, number):
        """Run a round, and return False if there was nothing left to do."""
        if self.status != RUNNING:
            return False
        cdef Quadratic model = Quadratic(self.objective, self.weights, self.bias, self.margins)
        self.selector.reseed(number)
        if not self.selector.improve(model, self.value):
            self.status = CONVERGED
            return False
        cdef bint is_settled = self.selector.is_settled(model, self.largest_move(model))
        if not self.move_toward(model.weights, model.bias):
            self.status = STALLED
        elif is_settled:
            self.status = CONVERGED
        return True

    cdef double largest_move(self, Quadratic model) noexcept:
        cdef const double* before = <double*>self.weights.data
        cdef double largest = fabs(model.bias - self.bias)
        for column in range(model.size):
            largest = max(fabs(model.weight(column) - before[column]), largest)
        return largest

    cdef bint move_toward(self, Buffer weights, double bias) except -1:
        """Go all the way, or half, or a quarter: the most that lowers the objective enough."""
        cdef const double* start = <double*>self.weights.data
        cdef double* trial = <double*>weights.data
        cdef double value, promised = 0
        cdef size_t size = self.objective.columns.size()
        for halvings in range(MOST_TRIALS):
            for column in range(size):
                trial[column] = join(split(trial[column]))  # just what a saved model would hold
            margins = self.objective.margins(weights, bias)
            value = self.objective.value(weights, margins)
            if not isfinite(value + <float>bias):
                raise DataError(
                    "a weight overflows float32, so the model would not be finite; "
                    "rescale tiny values or large labels, or raise --l2"
                )
            if halvings == 0:
                promised = min(self.first_order_change(weights, margins), 0.0)
            if value - self.value <= LEAST_GAIN * promised + ROUNDING * self.value:
                self.weights, self.bias, self.margins, self.value = weights, bias, margins, value
                return True
            for column in range(size):
                trial[column] = (start[column] + trial[column]) / 2
            bias, promised = (self.bias + bias) / 2, promised / 2
        return False

    cdef double first_order_change(self, Buffer weights, Buffer margins) noexcept:
        cdef const double* before = <double*>self.margins.data
        cdef const double* after = <double*>margins.data
        with nogil:
            change = self.objective.penalty(weights) - self.objective.penalty(self.weights)
            for row in range(self.objective.columns.row_count):
                slope = self.objective.derivatives(row, before[row]).slope
                change += slope * (after[row] - before[row])
        return change
