"""The second-order model of the loss that one round minimises, a coordinate at a time. Each row's
curvature stays as the round found it, and its slope follows every step."""

cimport cython
from libc.math cimport copysign, fabs

from vwlite.model.descent.columns cimport Entry


cdef double NEGLIGIBLE = 1e-8  # below a rate of 1, a dropped weight would otherwise only decay


@cython.final
cdef class Quadratic:
    def __init__(self, Objective objective, Buffer weights, double bias, Buffer margins):
        self.objective, self.size = objective, objective.columns.size()
        self.weights, self.bias = Buffer(weights), bias
        self.rows, self.curvatures = Buffer(), Buffer()
        cdef size_t at, row_count = objective.columns.row_count
        cdef Derivatives* rows = <Derivatives*>self.rows.extend(row_count * sizeof(Derivatives))
        cdef double* curvatures = <double*>self.curvatures.extend(self.size * sizeof(double))
        with nogil:
            for at in range(row_count):
                rows[at] = objective.derivatives(at, (<double*>margins.data)[at])
            for at in range(self.size):
                curvatures[at] = -1

    cdef Derivatives along(self, size_t column) noexcept nogil:
        """Return the loss's derivatives in one weight."""
        cdef const Derivatives* rows = <Derivatives*>self.rows.data
        cdef const Entry* first = self.objective.columns.start_of(column)
        cdef const Entry* end = self.objective.columns.start_of(column + 1)
        cdef double* curvature = <double*>self.curvatures.data + column
        cdef Derivatives found
        if curvature[0] >= 0:
            return Derivatives(summed_slope(rows, first, end), curvature[0])
        found = summed_derivatives(rows, first, end)
        curvature[0] = found.curvature
        return found

    cdef Derivatives along_bias(self) noexcept nogil:
        cdef const Derivatives* rows = <Derivatives*>self.rows.data
        cdef Derivatives total = Derivatives(0, 0)
        cdef size_t row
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

    cdef void step(self, size_t column, Derivatives loss, double rate) noexcept nogil:
        cdef Derivatives* rows = <Derivatives*>self.rows.data
        cdef const Entry* entry = self.objective.columns.start_of(column)
        cdef const Entry* end = self.objective.columns.start_of(column + 1)
        cdef double before = self.weight(column), best = self.best_weight(column, loss)
        cdef double after = before + rate * (best - before)
        if best == 0 and fabs(after) < NEGLIGIBLE:
            after = 0
        (<double*>self.weights.data)[column] = after
        cdef double move = after - before
        while move != 0 and entry < end:
            rows[entry.row].slope += rows[entry.row].curvature * (entry.value * move)
            entry += 1

    cdef double step_bias(self, double rate) noexcept nogil:
        """Take a step in the bias, and return the violation that it had."""
        cdef Derivatives* rows = <Derivatives*>self.rows.data
        cdef Derivatives loss = self.along_bias()
        if loss.slope == 0:
            return 0
        cdef double move = -rate * loss.slope / loss.curvature
        cdef size_t row
        self.bias += move
        for row in range(self.objective.columns.row_count):
            rows[row].slope += rows[row].curvature * move
        return fabs(loss.slope)


cdef inline Derivatives summed_derivatives(
    const Derivatives* rows, const Entry* entry, const Entry* end
) noexcept nogil:
    cdef Derivatives total = Derivatives(0, 0)
    cdef double value
    while entry < end:
        value = entry.value
        total.slope += rows[entry.row].slope * value
        total.curvature += rows[entry.row].curvature * value * value
        entry += 1
    return total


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
