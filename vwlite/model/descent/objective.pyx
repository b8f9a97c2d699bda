"""What one class's weights minimise: the summed loss, and penalties scaled to match. It is in
float64 throughout and never clips a margin, unlike the online losses."""

from libc.math cimport exp, fabs, log1p


cdef double LEAST_CURVATURE = 1e-16


cdef class Objective:
    def __init__(self, config, Columns columns not None, int output):
        self.columns = columns
        self.l1, self.l2 = config.l1 * columns.total_weight, config.l2 * columns.total_weight
        self.has_bias = not config.noconstant
        self.is_logistic = config.loss_function == "logistic"
        self.negative, positive = config.logistic_labels
        self.spread = positive - self.negative
        self.output = output if config.outputs > 1 else -1

    cdef double label(self, size_t row) noexcept nogil:
        """Return a row's label or, under logistic loss, the share of it that is positive."""
        cdef double label = self.columns.target(row).label
        if self.output >= 0:
            label = 1 if label == self.output else -1
        return (label - self.negative) / self.spread if self.is_logistic else label

    cdef Derivatives derivatives(self, size_t row, double margin) noexcept nogil:
        cdef double weight = self.columns.target(row).weight
        if not self.is_logistic:
            return Derivatives(2 * weight * (margin - self.label(row)), 2 * weight)
        cdef double odds = exp(-fabs(margin))
        cdef double greater = 1 / (1 + odds), lesser = odds * greater
        return Derivatives(
            weight * ((greater if margin > 0 else lesser) - self.label(row)),
            weight * max(greater * lesser, LEAST_CURVATURE),
        )

    cdef double value(self, Buffer weights, Buffer margins) noexcept:
        cdef double margin, loss, total = 0
        with nogil:
            for row in range(self.columns.row_count):
                margin = (<double*>margins.data)[row]
                if self.is_logistic:
                    loss = ((margin > 0) - self.label(row)) * margin + log1p(exp(-fabs(margin)))
                else:
                    loss = (margin - self.label(row)) * (margin - self.label(row))
                total += self.columns.target(row).weight * loss
            return total + self.penalty(weights)

    cdef double penalty(self, Buffer weights) noexcept nogil:
        cdef double size, total = 0
        for column in range(self.columns.size()):
            size = fabs((<double*>weights.data)[column])
            total += size * (self.l1 + self.l2 / 2 * size)
        return total

    cdef Buffer margins(self, Buffer weights, double bias):
        cdef Buffer margins = Buffer()
        cdef double* out = <double*>margins.extend(self.columns.row_count * sizeof(double))
        with nogil:
            for row in range(self.columns.row_count):
                out[row] = bias + self.columns.target(row).base
            for column in range(self.columns.size()):
                self.columns.check_wanted()
                weight = (<double*>weights.data)[column]
                entry, end = self.columns.start_of(column), self.columns.start_of(column + 1)
                while weight != 0 and entry < end:
                    out[entry.row] += weight * entry.value
                    entry += 1
        return margins
