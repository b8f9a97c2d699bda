"""PiSTOL: Orabona, "Simultaneous Model Selection and Optimization through Parameter-free
Stochastic Learning", NIPS 2014."""

from vwlite.core.exponential cimport exponential
from vwlite.core.lanes cimport Lanes, absolute, any_nan, larger, root, smaller, splat
from vwlite.rules.arithmetic cimport guarded_ratio, nan_unless_finite
from vwlite.rules.ftrl_family cimport FtrlFamily
from vwlite.rules.example cimport Example, Update
from vwlite.rules.feature_iterator cimport (
    iterate, put_totals, read_next, weighted_dloss, write_back
)


cdef struct Cells:
    Lanes weight
    Lanes z  # minus the sum of gradients
    Lanes gradients  # the sum of their sizes
    Lanes scale  # the largest size of a value


cdef class Pistol(FtrlFamily):
    def __init__(self, config):
        super().__init__(config, ("weight", "z", "gradients", "scale"), stride=4)

    @staticmethod
    def defaults(config):
        return {"ftrl_alpha": 1.0, "ftrl_beta": 0.5}

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        cdef Lanes alpha = splat(self.alpha), beta = splat(self.beta)
        # Large labels overflow the exponential. VW stores infinity; this predicts alike, finitely.
        cdef Lanes ceiling = splat(1e30)
        cdef Lanes k, gradient, score = splat(0), check = splat(0)
        cdef Cells cell
        features = iterate(example, stride=4, writes=True)
        while read_next(&features, &cell):
            cell.scale = larger(cell.scale, absolute(features.x))
            k = guarded_ratio(splat(1), alpha * cell.scale * (cell.gradients + cell.scale))
            cell.weight = (
                root(cell.gradients) * beta * cell.z
                * exponential(cell.z * cell.z * splat(0.5) * k) * k
            )
            cell.weight = larger(-ceiling, smaller(ceiling, cell.weight))
            write_back(&features, &cell)
            score = score + cell.weight * features.x
        put_totals(example, score, 0, update.scores)

        cdef Lanes dloss = weighted_dloss(self.loss, example, update)
        features = iterate(example, stride=4, writes=True)
        while read_next(&features, &cell):
            gradient = dloss * features.x
            cell.z = cell.z - gradient
            cell.gradients = cell.gradients + absolute(gradient)
            write_back(&features, &cell)
            # z is squared at the next visit, so the example that makes that overflow is at fault.
            check = check + nan_unless_finite(cell.weight + cell.z * cell.z + cell.gradients)
        return not any_nan(check)
