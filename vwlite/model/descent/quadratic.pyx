"""The second-order model of the loss that one round minimises, a coordinate at a time. Each row's
curvature stays as the round found it, and its slope follows every step."""

from libc.math cimport copysign, fabs

from vwlite.core.bytes cimport prefetch
from vwlite.model.descent.columns cimport Entry


cdef double NEGLIGIBLE = 1e-8  # below a rate of 1, a dropped weight would otherwise only decay
cdef double LEAST_VARIANCE = 1e-8  # as a share of the mean square, for a column that is constant


cdef struct Moments:  # of a column's values, weighted by the rows' curvatures
    double first
    double second  # negative until first needed


cdef class Quadratic:
    def __init__(self, Objective objective, Buffer weights, double bias, Buffer margins):
        self.objective, self.size = objective, objective.columns.size()
        self.weights, self.bias = Buffer(weights), bias
        self.rows, self.moments = Buffer(), Buffer()
        cdef size_t row_count = objective.columns.row_count
        cdef Derivatives* rows = <Derivatives*>self.rows.extend(row_count * sizeof(Derivatives))
        cdef Moments* moments = <Moments*>self.moments.extend(self.size * sizeof(Moments))
        with nogil:
            for at in range(row_count):
                rows[at] = objective.derivatives(at, (<double*>margins.data)[at])
                self.total_curvature += rows[at].curvature
            for at in range(self.size):
                moments[at].second = -1

    cdef Derivatives along(self, size_t column) noexcept nogil:
        """Return the loss's derivatives in one weight."""
        cdef const Derivatives* rows = <Derivatives*>self.rows.data
        cdef const Entry* first = self.objective.columns.start_of(column)
        cdef const Entry* end = self.objective.columns.start_of(column + 1)
        cdef Moments* moments = <Moments*>self.moments.data + column
        cdef double slope = (
            summed_slope(rows, first, end) if moments.second >= 0
            else summed_slope_and_moments(rows, first, end, moments)
        )
        return Derivatives(slope + self.bias_move * moments.first, moments.second)

    cdef Derivatives along_bias(self) noexcept nogil:
        cdef const Derivatives* rows = <Derivatives*>self.rows.data
        cdef Derivatives total = Derivatives(0, 0)
        for row in range(self.objective.columns.row_count if self.objective.has_bias else 0):
            total.slope += rows[row].slope
            total.curvature += rows[row].curvature
        return total

    cdef double best_weight(self, size_t column, Derivatives loss) noexcept nogil:
        """Return where the model is least, with every other weight held."""
        cdef double pull = loss.curvature * self.weight(column) - loss.slope
        if loss.curvature + self.objective.l2 == 0:
            return self.weight(column)
        if fabs(pull) <= self.objective.l1:
            return 0
        return (pull - copysign(self.objective.l1, pull)) / (loss.curvature + self.objective.l2)

    cdef double violation(self, size_t column, Derivatives loss) noexcept nogil:
        """Return how far the weight is from meeting the condition for an optimum."""
        cdef double weight = self.weight(column)
        cdef double slope = loss.slope + self.objective.l2 * weight
        if weight == 0:
            return max(fabs(slope) - self.objective.l1, 0.0)
        return fabs(slope + copysign(self.objective.l1, weight))

    cdef double sweep(
        self, const uint32_t* order, size_t count, double rate, bint centres
    ) except -1 nogil:
        """Step in the bias and in each column, and return the largest violation that was met."""
        cdef double worst = self.step_bias(rate)
        for at in range(count):
            if centres:
                ahead = <char*>self.objective.columns.start_of(order[min(at + 2, count - 1)])
                for line in range(8):
                    prefetch(ahead + 64 * line)
            worst = max(self.step(order[at], rate, centres), worst)
        if centres:
            self.step_bias(1)
        return worst

    cdef double step(self, size_t column, double rate, bint centres) except -1 nogil:
        """Take a step in one weight, and return the violation that it had.

        If it `centres`, the weight and the bias move to their joint best. This centres the column
        without filling it in, so that columns whose values are all of one sign do not undo each
        other's steps. A full `step_bias` must come before and after a run of those.
        """
        self.objective.columns.check_wanted()
        cdef Derivatives* rows = <Derivatives*>self.rows.data
        cdef const Entry* entry = self.objective.columns.start_of(column)
        cdef const Entry* end = self.objective.columns.start_of(column + 1)
        cdef Derivatives loss = self.along(column)
        cdef double violation = self.violation(column, loss)
        cdef double total = (<Moments*>self.moments.data)[column].first
        cdef double mean = 0
        if centres and self.objective.has_bias:
            mean = total / self.total_curvature
            loss.curvature = max(loss.curvature - mean * total, LEAST_VARIANCE * loss.curvature)
        cdef double before = self.weight(column), best = self.best_weight(column, loss)
        cdef double after = before + rate * (best - before)
        if best == 0 and fabs(after) < NEGLIGIBLE:
            after = 0
        (<double*>self.weights.data)[column] = after
        cdef double move = after - before
        if mean != 0:
            self.bias_move -= mean * move
        while move != 0 and entry < end:
            rows[entry.row].slope += rows[entry.row].curvature * (entry.value * move)
            entry += 1
        return violation

    cdef double step_bias(self, double rate) noexcept nogil:
        """Take a step in the bias, and return the violation that it had."""
        cdef Derivatives* rows = <Derivatives*>self.rows.data
        cdef Derivatives loss = self.along_bias()
        self.bias_move = 0  # a full step finds it again, from the slopes
        if loss.slope == 0:
            return 0
        cdef double move = -rate * loss.slope / loss.curvature
        self.bias += move
        for row in range(self.objective.columns.row_count):
            rows[row].slope += rows[row].curvature * move
        return fabs(loss.slope)


cdef inline double summed_slope_and_moments(
    const Derivatives* rows, const Entry* entry, const Entry* end, Moments* moments
) noexcept nogil:
    cdef double value, slope = 0, first = 0, second = 0
    while entry < end:
        value = entry.value
        slope += rows[entry.row].slope * value
        first += rows[entry.row].curvature * value
        second += rows[entry.row].curvature * value * value
        entry += 1
    moments[0] = Moments(first, second)
    return slope


cdef inline double summed_slope(
    const Derivatives* rows, const Entry* entry, const Entry* end
) noexcept nogil:
    """Add in two sums, so that each addition need not wait for the last."""
    cdef double even = 0, odd = 0
    while entry + 1 < end:
        even += rows[entry[0].row].slope * entry[0].value
        odd += rows[entry[1].row].slope * entry[1].value
        entry += 2
    if entry < end:
        even += rows[entry.row].slope * entry.value
    return even + odd
