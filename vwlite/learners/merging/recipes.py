"""What is particular to each learner in a merge. A cell's first field is always its weight."""

import numpy as np

from vwlite.core.config import Config
from vwlite.learners.merging.packed import Cells, Doubles, Slots, as_buffer
from vwlite.rules.registry import rule_class


class Recipe:
    """By itself, for a learner whose state needs nothing beyond means and maxima."""

    def __init__(self, config: Config) -> None:
        self.config = config

    def true_weights(self, slots: Slots, cells: Cells, scalars: Doubles) -> Cells:
        """With the penalties applied that the scalars say are owed."""
        rule = rule_class(self.config.learner)(self.config)
        memoryview(rule.scalars)[:] = scalars.tobytes()
        weights = rule.weights(as_buffer(slots), as_buffer(cells))
        return np.frombuffer(memoryview(weights), np.float32)

    def offer(
        self, slots: Slots, before: Cells, after: Cells, base_scalars: Doubles, scalars: Doubles
    ) -> None:
        """Turn `after` and `scalars` into what is averaged."""
        after[:, 0] = self.true_weights(slots, after, scalars)

    def accept(self, untouched: Cells, means: Cells, shares: Doubles) -> Cells:
        """The touched cells, given also the share of the examples behind each mean."""
        return means

    def settle(self, slots: Slots, cells: Cells, scalars: Doubles) -> None:
        """Make the rest of the state agree with weights that owe nothing."""


class Ftrl(Recipe):
    def accept(self, untouched: Cells, means: Cells, shares: Doubles) -> Cells:
        """The weight follows from z and n as in the rule, so L1 keeps the model sparse."""
        config, z, n = self.config, means[:, 1], means[:, 2]
        alpha, beta, l1, l2 = np.array(
            [config.ftrl_alpha, config.ftrl_beta, config.l1, config.l2], np.float32
        )
        with np.errstate(all="ignore"):  # with a beta of 0, where there has been no gradient
            size = np.reciprocal(l2 + (beta + np.sqrt(n)) / alpha) * (l1 - np.abs(z))
            return np.column_stack([np.where(np.abs(z) > l1, size * np.sign(z), 0), z, n])


class Gradient(Recipe):
    GRAVITY, CONTRACTION = 2, 3  # among the scalars

    def settle(self, slots: Slots, cells: Cells, scalars: Doubles) -> None:
        scalars[[self.GRAVITY, self.CONTRACTION]] = 0, 1


class Adagrad(Recipe):
    STAMP = 3  # among the fields
    STEPS = 0  # among the scalars; it serves only to tell how long a slot has lain idle

    def offer(
        self, slots: Slots, before: Cells, after: Cells, base_scalars: Doubles, scalars: Doubles
    ) -> None:
        super().offer(slots, before, after, base_scalars, scalars)
        after[:, self.STAMP] = 0

    def settle(self, slots: Slots, cells: Cells, scalars: Doubles) -> None:
        cells[:, self.STAMP] = scalars[self.STEPS] = 0


class ScaledVector(Recipe):
    """The plain mean of the weight vectors. These learners have one rate for all slots, so a part
    that never met a feature has a say in its weight too."""

    SCALES, SQUARED_NORMS = slice(2, None, 4), slice(3, None, 4)  # among the scalars, by class

    def offer(
        self, slots: Slots, before: Cells, after: Cells, base_scalars: Doubles, scalars: Doubles
    ) -> None:
        """How far each weight has moved, beyond the shrinking that every slot shares."""
        super().offer(slots, before, after, base_scalars, scalars)
        # A scale grows only by being folded into the cells, and then all of them are touched.
        scalars[self.SCALES] = np.minimum(scalars[self.SCALES], base_scalars[self.SCALES])
        after[:, 0] -= self.true_weights(slots, before, scalars)

    def accept(self, untouched: Cells, means: Cells, shares: Doubles) -> Cells:
        return (untouched + means * shares[:, None]).astype(np.float32)

    def settle(self, slots: Slots, cells: Cells, scalars: Doubles) -> None:
        classes = self.config.classes
        positions = slots & np.uint32((1 << self.config.class_bits) - 1)
        squares = np.square(cells[:, 0], dtype=np.float64)
        scalars[self.SCALES] = 1
        scalars[self.SQUARED_NORMS] = np.bincount(positions, squares, classes)[:classes]


RECIPES = {
    "gradient": Gradient,
    "ftrl": Ftrl,
    "pistol": Recipe,
    "coin": Recipe,
    "adagrad": Adagrad,
    "pegasos": ScaledVector,
    "decay_sgd": ScaledVector,
}


def recipe_for(config: Config) -> Recipe:
    return RECIPES[config.learner](config)
