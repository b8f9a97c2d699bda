"""What FTRL-Proximal, PiSTOL and coin betting share: alpha, beta and VW's sensitivity."""

from libc.math cimport sqrtf

from vwlite.rules.example cimport Example, Update, cell_of


cdef enum:
    GRADIENT_SUM = 2  # the field in which each of them totals the size of its gradients


cdef class FtrlFamily(Rule):
    def __init__(self, config, fields, stride, scalars=()):
        super().__init__(config, fields, stride, (config.initial_weight,), scalars)
        self.alpha, self.beta, self.l2 = config.ftrl_alpha, config.ftrl_beta, config.l2

    cdef float sensitivity(self, Example* example, Update* update) noexcept nogil:
        """VW's formula takes only the sign of each value, so it can be negative."""
        cdef float gradients, rate, total = 0
        for at in range(example.count):
            gradients = cell_of(example, at, 0, self.table.stride)[GRADIENT_SUM]
            rate = <float>1 / ((self.beta + sqrtf(gradients)) / self.alpha + self.l2)
            total += rate if example.values[at] > 0 else -rate
        return total
