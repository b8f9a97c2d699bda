"""Coin betting: Orabona and Tommasi, "Training Deep Networks without Learning Rates Through Coin
Betting", NIPS 2017, with VW's normalisation by the examples' average squared norm."""

from vwlite.core.lanes cimport (
    LANES, Lanes, absolute, any_nan, choose, greater, inlined_lanes, larger, splat, where
)
from vwlite.rules.arithmetic cimport guarded_ratio, nan_unless_finite
from vwlite.rules.ftrl_family cimport FtrlFamily
from vwlite.rules.example cimport Example, Norms, Update
from vwlite.rules.feature_iterator cimport (
    by_lane, iterate, put_totals, read_next, weighted_dloss, write_back
)


cdef struct Cells:
    Lanes weight
    Lanes z  # minus the sum of gradients
    Lanes gradients  # the sum of their sizes
    Lanes scale  # the largest size of a value
    Lanes wealth
    Lanes steepest  # the largest size of the loss's derivative
    Lanes unused[2]


cdef inline inlined_lanes bet(const Cells* cell, Lanes scale, Lanes alpha) noexcept nogil:
    cdef Lanes bound = cell.steepest * scale
    return guarded_ratio(alpha + cell.wealth, bound * (bound + cell.gradients)) * cell.z


cdef class Coin(FtrlFamily):
    def __init__(self, config):
        fields = ("weight", "z", "gradients", "scale", "wealth", "steepest")
        super().__init__(config, fields, stride=8, scalars=(0, 0))
        self.shows_stored_score = True

    @staticmethod
    def defaults(config):
        return {"ftrl_alpha": 4.0, "ftrl_beta": 1.0}

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        cdef Lanes average_norm = self.predict(example, update)
        cdef Lanes alpha = splat(self.alpha)
        cdef Lanes dloss = weighted_dloss(self.loss, example, update)
        cdef Lanes steepness = absolute(dloss)
        cdef Lanes new_steepest = larger(steepness, splat(self.beta))
        cdef Lanes stake, gradient, check = splat(0)
        cdef Cells cell
        features = iterate(example, stride=8, writes=True)
        while read_next(&features, &cell):
            cell.scale = larger(cell.scale, absolute(features.x))
            cell.steepest = choose(greater(steepness, cell.steepest), new_steepest, cell.steepest)
            stake = bet(&cell, cell.scale, alpha)
            gradient = dloss * features.x
            cell.z = cell.z - gradient
            cell.gradients = cell.gradients + absolute(gradient)
            cell.wealth = cell.wealth - gradient * stake
            cell.weight = guarded_ratio(stake, average_norm)
            write_back(&features, &cell)
            # A bet divides by the square of this, and would be 0 for good once that overflowed.
            check = check + nan_unless_finite(
                cell.weight + cell.wealth + cell.gradients * cell.gradients
            )
        return not any_nan(check)

    cdef inline Lanes predict(self, Example* example, Update* update) noexcept nogil:
        """Score from fresh bets, which the stored weights lag behind. Return the mean norm."""
        cdef Lanes alpha = splat(self.alpha)
        cdef Lanes scale, scaled, bets = splat(0), squares = splat(0)
        cdef Cells cell
        features = iterate(example, stride=8, writes=False)
        while read_next(&features, &cell):
            scale = larger(cell.scale, absolute(features.x))
            bets = bets + bet(&cell, scale, alpha) * features.x
            scaled = where(greater(scale, splat(0)), features.x / scale)
            squares = squares + scaled * scaled

        cdef Norms* norms = <Norms*>self.scalars.data
        cdef float[LANES] norm, average
        put_totals(example, bets, 0, update.scores)
        put_totals(example, squares, 0, norm)
        for output in range(example.outputs):
            norms.weighted_sum += <double>update.weight * norm[output]
            norms.weight += update.weight
            average[output] = (norms.weighted_sum + 1e-6) / norms.weight
            update.scores[output] /= average[output]
        return by_lane(example, average)
