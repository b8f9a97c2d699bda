"""FTRL-Proximal: McMahan et al., "Ad Click Prediction: a View from the Trenches", KDD 2013."""

from vwlite.core.lanes cimport (
    Lanes, any_nan, as_words, equal, larger, root, smaller, splat, splat_word, where
)
from vwlite.rules.arithmetic cimport nan_unless_finite
from vwlite.rules.ftrl_family cimport FtrlFamily
from vwlite.rules.example cimport Example, Update
from vwlite.rules.feature_iterator cimport iterate, read_next, weighted_dloss, write_back


cdef struct Cells:
    Lanes weight
    Lanes z  # the sum of gradients, corrected for the falling rate
    Lanes n  # the sum of their squares
    Lanes unused


cdef class Ftrl(FtrlFamily):
    cdef float l1

    def __init__(self, config):
        super().__init__(config, ("weight", "z", "n"), stride=4)
        self.l1 = config.l1
        self.shows_stored_score = True

    @staticmethod
    def defaults(config):
        return {"ftrl_alpha": 0.5, "ftrl_beta": 1.0}

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        cdef Lanes dloss = weighted_dloss(self.loss, example, update)
        cdef Lanes per_alpha = splat(1) / splat(self.alpha), beta = splat(self.beta)
        cdef Lanes l1 = splat(self.l1), minus_l1 = splat(-self.l1), l2 = splat(self.l2)
        cdef Lanes gradient, old_root, new_root, numerator, divisor, check = splat(0)
        cdef Cells cell
        features = iterate(example, stride=4, writes=True)
        while read_next(&features, &cell):
            gradient = dloss * features.x
            old_root = root(cell.n)
            cell.n = cell.n + gradient * gradient
            new_root = root(cell.n)
            cell.z = cell.z + (gradient - (new_root - old_root) * per_alpha * cell.weight)
            numerator = larger(minus_l1, smaller(l1, cell.z)) - cell.z  # 0 within the L1 penalty
            divisor = l2 + (beta + new_root) * per_alpha
            cell.weight = where(~equal(as_words(numerator), splat_word(0)), numerator / divisor)
            write_back(&features, &cell)
            check = check + cell.weight  # which is not finite if n or z is not
        return not any_nan(nan_unless_finite(check))
