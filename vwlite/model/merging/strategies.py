"""What is particular to each rule in a merge. A cell's first field is always its weight."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from vwlite.model.merging.packed import Cells, Doubles, Packed, Slots, as_buffer, differ
from vwlite.model.model import new_rule
from vwlite.options.config import Config
from vwlite.registry import load

Totals = Mapping[str, float]


class MergeStrategy:
    """This base class serves a rule whose state needs nothing beyond means and maxima.
    An instance is for one change from the base, and has a copy of its scalars to alter."""

    GRADIENTS = 0  # the field that accumulates them, for a strategy that has `integrated_rates`

    def __init__(self, config: Config, base: Packed, scalars: Doubles, totals: Totals) -> None:
        self.config = config
        self.base_scalars, self.scalars = np.frombuffer(base.rest.scalars), scalars.copy()
        self.index_of, self.slice_of = config.rule.scalars.index, config.rule.scalar_slice
        mean_importance = totals.get("labelled_weight", 0) / max(totals.get("examples", 0), 1)
        self.importance = min(mean_importance, 1) or 1  # the cap errs toward a plain mean

    @property
    def extrapolates(self) -> bool:
        """Return whether gradients tell how far a weight has come. They do under logistic loss with
        hard labels, where a squared derivative is on average the loss's curvature."""
        is_logistic = self.config.loss_function == "logistic"
        return self.GRADIENTS > 0 and is_logistic and not self.config.has_soft_labels

    def time_constants(self, cells: Cells) -> Doubles:
        """Return each slot's time constants so far."""
        with np.errstate(all="ignore"):  # where there has been no gradient, or no value
            elapsed = self.integrated_rates(cells.astype(np.float64))
        return np.asarray(np.maximum(np.nan_to_num(elapsed, posinf=0), 0))

    def integrated_rates(self, cells: Doubles) -> Doubles:
        """Return the sum of each slot's rate times the curvature, over all its steps so far."""
        return np.zeros(len(cells))

    def move(self, cells: Cells, distances: Doubles) -> None:
        """Add to the weights, in such a way that training on does not undo it."""
        cells[:, 0] += distances

    def touched(self, before: Cells, after: Cells) -> NDArray[np.bool_]:
        """Return for each slot whether the part has changed it."""
        return differ(before, after)

    def true_weights(self, slots: Slots, cells: Cells) -> Cells:
        """Return the weights, with the penalties applied that the scalars defer."""
        rule = new_rule(self.config)
        memoryview(rule.scalars)[:] = self.scalars.tobytes()
        weights = rule.weights(as_buffer(slots), as_buffer(cells))
        return np.frombuffer(memoryview(weights), np.float32)

    def offer(self, slots: Slots, before: Cells, after: Cells) -> None:
        """Turn `after` and the scalars into what is averaged."""
        after[:, 0] = self.true_weights(slots, after)

    def accept(self, untouched: Cells, means: Cells, shares: Doubles) -> Cells:
        """Return the touched cells, given also the share of the examples behind each mean."""
        return means

    def finalize(self, slots: Slots, cells: Cells) -> None:
        """Make the rest of the state agree with weights whose penalties have been applied."""


class Ftrl(MergeStrategy):
    GRADIENTS = 2

    def integrated_rates(self, cells: Doubles) -> Doubles:
        """Integrate alpha / (beta + sqrt(n)) over n, in which the importance counts twice."""
        alpha, beta, root = self.config.ftrl_alpha, self.config.ftrl_beta, np.sqrt(cells[:, 2])
        damping = beta * np.log1p(root / beta) if beta else 0
        return np.asarray(2 * alpha * (root - damping) / self.importance)

    def move(self, cells: Cells, distances: Doubles) -> None:
        config, moved = self.config, distances != 0
        super().move(cells, distances)
        weights, _, n = cells[moved].T
        inverse_rates = config.l2 + (config.ftrl_beta + np.sqrt(n)) / config.ftrl_alpha
        cells[moved, 1] = -(weights * inverse_rates + np.sign(weights) * config.l1)

    def accept(self, untouched: Cells, means: Cells, shares: Doubles) -> Cells:
        """The weight follows from z and n as in the rule, so L1 keeps the model sparse."""
        config, z, n = self.config, means[:, 1], means[:, 2]
        alpha, beta, l1, l2 = np.array(
            [config.ftrl_alpha, config.ftrl_beta, config.l1, config.l2], np.float32
        )
        with np.errstate(all="ignore"):  # with a beta of 0, where there has been no gradient
            size = np.reciprocal(l2 + (beta + np.sqrt(n)) / alpha) * (l1 - np.abs(z))
            return np.column_stack([np.where(np.abs(z) > l1, size * np.sign(z), 0), z, n])


class Coin(MergeStrategy):
    GRADIENTS = 2

    def integrated_rates(self, cells: Doubles) -> Doubles:
        """Bets have no rate. The first are about alpha / N times the mean gradient, the curvature
        is half of a gradient's size, and the root stands for the growth of wealth."""
        _, _, gradients, scale, _, steepest = cells.T
        norm_sum, norm_weight = self.scalars
        rate = self.config.ftrl_alpha * norm_weight / norm_sum
        return np.asarray(rate / 2 * np.sqrt(gradients / (steepest * scale)) / self.importance)

    def move(self, cells: Cells, distances: Doubles) -> None:
        """The next bet follows from z. That stays within the gradients, so no bet is ruinous."""
        moved = distances != 0
        super().move(cells, distances)
        _, z, gradients, scale, wealth, steepest = cells[moved].astype(np.float64).T
        bound, funds = steepest * scale, self.config.ftrl_alpha + wealth
        norm_sum, norm_weight = self.scalars
        stakes = distances[moved] * norm_sum / norm_weight * bound * (bound + gradients)
        z += np.divide(stakes, funds, np.zeros(len(z)), where=funds > 0)
        cells[moved, 1] = np.clip(z, -gradients, gradients)


class Gradient(MergeStrategy):
    GRADIENTS = 1

    @property
    def extrapolates(self) -> bool:
        return super().extrapolates and self.config.adaptive and self.config.power_t < 1

    def integrated_rates(self, cells: Doubles) -> Doubles:
        """Integrate the rate over the sum of squared gradients."""
        _, squares, scale = cells.T
        if self.config.normalized:
            norm_sum = self.scalars[self.slice_of("norm_sum")].sum()
            mean_norm = norm_sum / self.scalars[self.slice_of("norm_weight")].sum()
            squares = squares / (scale * scale * mean_norm)
        power = 1 - self.config.power_t
        return np.asarray(self.config.learning_rate * squares**power / power)

    def finalize(self, slots: Slots, cells: Cells) -> None:
        self.scalars[self.index_of("gravity")], self.scalars[self.index_of("contraction")] = 0, 1


class Adagrad(MergeStrategy):
    STAMP = 3  # among the fields

    def offer(self, slots: Slots, before: Cells, after: Cells) -> None:
        super().offer(slots, before, after)
        after[:, self.STAMP] = 0

    def finalize(self, slots: Slots, cells: Cells) -> None:
        cells[:, self.STAMP] = self.scalars[self.index_of("steps")] = 0  # steps only time idleness


class ScaledVector(MergeStrategy):
    """This takes the plain mean of the weight vectors. These rules have one rate for all slots, so
    a part that never met a feature has a say in its weight too."""

    def touched(self, before: Cells, after: Cells) -> NDArray[np.bool_]:
        """Under a scale that has grown, even a cell with the same bits has changed."""
        has_grown = (self.scalars > self.base_scalars)[self.slice_of("scale")].any()
        return np.asarray(differ(before, after) | has_grown)

    def offer(self, slots: Slots, before: Cells, after: Cells) -> None:
        """Offer how far each weight has moved, beyond the shrinking that every slot shares."""
        super().offer(slots, before, after)
        # A scale grows only by being folded into the cells, and then all of them are touched.
        scale = self.slice_of("scale")
        self.scalars[scale] = np.minimum(self.scalars[scale], self.base_scalars[scale])
        after[:, 0] -= self.true_weights(slots, before)

    def accept(self, untouched: Cells, means: Cells, shares: Doubles) -> Cells:
        return (untouched + means * shares[:, None]).astype(np.float32)

    def finalize(self, slots: Slots, cells: Cells) -> None:
        classes = self.config.outputs
        positions = slots & np.uint32((1 << self.config.output_bits) - 1)
        squares = np.square(cells[:, 0], dtype=np.float64)
        squared_norms = np.bincount(positions, squares, classes)[:classes]
        self.scalars[self.slice_of("scale")] = 1
        self.scalars[self.slice_of("squared_norm")] = squared_norms


def strategy_for(config: Config, base: Packed, scalars: Doubles, totals: Totals) -> MergeStrategy:
    assert config.rule.merge
    strategy: MergeStrategy = load(config.rule.merge)(config, base, scalars, totals)
    return strategy
