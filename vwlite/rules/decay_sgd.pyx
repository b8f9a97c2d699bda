"""Stochastic gradient descent with weight decay: Bottou, "Stochastic Gradient Descent Tricks",
in Neural Networks: Tricks of the Trade, 2012."""

from libc.math cimport pow

from vwlite.rules.scaled cimport ScaledVector


cdef class DecaySgd(ScaledVector):
    cdef double power_t

    def __init__(self, config):
        super().__init__(config)
        self.power_t = config.power_t

    @staticmethod
    def defaults(config):
        return {
            "learning_rate": 0.1,
            "power_t": 0.0,
            "l2": 1e-4,
            "bias_rate": 0.01 if config.loss.classifies else 1.0,
        }

    cdef double rate(self, double step) noexcept nogil:
        return self.learning_rate / pow(step, self.power_t) if self.power_t else self.learning_rate

    cdef double shrinkage(self, double step) noexcept nogil:
        return self.rate(step) * self.l2
