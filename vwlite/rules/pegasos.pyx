"""Shalev-Shwartz, Singer, Srebro and Cotter, "Pegasos: Primal Estimated sub-GrAdient SOlver for
SVM", Mathematical Programming, 2011."""

from vwlite.rules.scaled cimport ScaledVector

from vwlite.core.errors import UsageError


cdef class Pegasos(ScaledVector):
    def __init__(self, config):
        if not config.loss.classifies:
            raise UsageError("--pegasos needs hinge or logistic loss; --decay_sgd takes any")
        if config.l2 == 0:
            raise UsageError("--pegasos needs --l2 above 0")
        super().__init__(config)

    @staticmethod
    def defaults(config):
        return {
            "learning_rate": 1.0,
            "l2": 1e-3,
            "max_norm": (config.l2 or 1e-3) ** -0.5,
        }

    def adopt_weights(self):
        super().adopt_weights()
        if self.learning_rate >= 1:
            return "Pegasos's first step erases the weights of -i; give -l below 1 to keep them"

    cdef double rate(self, double step) noexcept nogil:
        return self.learning_rate / (self.l2 * step)

    cdef double shrinkage(self, double step) noexcept nogil:
        return self.learning_rate / step
