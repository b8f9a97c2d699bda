"""Each rule as its definition reads: one feature at a time, eagerly, in float64.

A twin is called with an example's (slot, value) pairs, its label and its importance, and gives the
score that it learned from. `weights` are what it would predict with. The loss is logistic.
"""

from collections import defaultdict
from math import exp, log, sqrt
from types import SimpleNamespace

import numpy as np


def slope(p, y):
    return -y / (1 + exp(y * min(max(p, -50), 50)))


def soft(x, by):
    return np.sign(x) * np.maximum(np.abs(x) - by, 0)


class Twin:
    def __init__(self, config):
        self.config = config
        self.cells = defaultdict(lambda: SimpleNamespace(w=0, z=0, n=0, m=0, v=0, steepest=0))
        self.norm_sum = self.norm_weight = 0

    def stored(self, pairs):
        return sum(self.cells[slot].w * x for slot, x in pairs)

    def finish(self):
        return np.array([self.cells[slot].w for slot in range(2**self.config.bit_precision)])


class Ftrl(Twin):
    def __call__(self, pairs, y, h):
        c, p = self.config, self.stored(pairs)
        for slot, x in pairs:
            cell, g = self.cells[slot], h * slope(p, y) * x
            cell.z += g - (sqrt(cell.n + g * g) - sqrt(cell.n)) / c.ftrl_alpha * cell.w
            cell.n += g * g
            cell.w = -soft(cell.z, c.l1) / (c.l2 + (c.ftrl_beta + sqrt(cell.n)) / c.ftrl_alpha)
        return p


class Pistol(Twin):
    def __call__(self, pairs, y, h):
        p = 0
        for slot, x in pairs:
            cell = self.cells[slot]
            cell.m = max(cell.m, abs(x))
            k = 1 / (self.config.ftrl_alpha * cell.m * (cell.n + cell.m))
            cell.w = sqrt(cell.n) * self.config.ftrl_beta * cell.z * exp(cell.z**2 / 2 * k) * k
            p += cell.w * x
        for slot, x in pairs:
            self.cells[slot].z -= h * slope(p, y) * x
            self.cells[slot].n += abs(h * slope(p, y) * x)
        return p


class Coin(Twin):
    def bet(self, cell, scale):
        bound = cell.steepest * scale
        return bound and (self.config.ftrl_alpha + cell.v) / (bound * (bound + cell.n)) * cell.z

    def __call__(self, pairs, y, h):
        seen = [(self.cells[slot], x, max(self.cells[slot].m, abs(x))) for slot, x in pairs]
        self.norm_sum += h * sum((x / scale) ** 2 for _, x, scale in seen)
        self.norm_weight += h
        average = (self.norm_sum + 1e-6) / self.norm_weight
        p = sum(self.bet(cell, scale) * x for cell, x, scale in seen) / average
        d = h * slope(p, y)
        for cell, x, _ in seen:
            cell.m = max(cell.m, abs(x))
            if abs(d) > cell.steepest:
                cell.steepest = max(abs(d), self.config.ftrl_beta)
            stake = self.bet(cell, cell.m)
            cell.z, cell.n, cell.v = cell.z - d * x, cell.n + abs(d * x), cell.v - d * x * stake
            cell.w = stake / average
        return p


class Gradient(Twin):
    """Adaptive, normalized and invariant."""

    def __call__(self, pairs, y, h):
        p, reach = self.stored(pairs), 0
        for slot, x in pairs:
            cell = self.cells[slot]
            cell.n += h * (slope(p, y) * x) ** 2
            if abs(x) > cell.m > 0:
                cell.w *= cell.m / abs(x)
            cell.m = max(cell.m, abs(x))
            cell.rate = 1 / sqrt(cell.n) / cell.m
            reach += x * x * cell.rate
            self.norm_sum += h * (x / cell.m) ** 2
        self.norm_weight += h
        multiplier = sqrt(self.norm_weight / self.norm_sum)
        reach *= multiplier
        # The invariant step ends at the margin u with u + exp(u) = target; Newton finds it.
        target = self.config.learning_rate * h * reach + y * p + exp(y * p)
        u = log(target) if target > 1 else target
        for _ in range(60):
            u -= (u + exp(u) - target) / (1 + exp(u))
        for slot, x in pairs:
            self.cells[slot].w += (y * u - p) / reach * multiplier * x * self.cells[slot].rate
        return p


class Batched:
    """Touches every slot at every step."""

    def __init__(self, config):
        self.config = config
        self.w, self.g, self.squares = np.zeros((3, 2**config.bit_precision))
        self.bias = self.bias_gradient = self.steps = self.open = 0

    def __call__(self, pairs, y, h):
        p = self.bias + sum(self.w[slot] * x for slot, x in pairs)
        for slot, x in pairs:
            self.g[slot] += h * slope(p, y) * x / self.config.batch_size
        self.bias_gradient += h * slope(p, y) / self.config.batch_size
        self.open += 1
        if self.open == self.config.batch_size:
            self.finish()
        return p

    def finish(self):
        if self.open:
            self.steps += 1
            self.step(self.config)
        self.g[:] = self.bias_gradient = self.open = 0
        return self.w


class Adagrad(Batched):
    def step(self, c):
        self.squares += self.g**2
        rate = np.where(
            self.squares > 0, c.learning_rate / (np.sqrt(self.squares) + c.adagrad_eps), 0
        )
        self.w = soft(self.w - rate * self.g, rate * c.l1) / (1 + rate * c.l2)


class DecaySgd(Batched):
    def rate(self, c):
        return c.learning_rate / self.steps**c.power_t

    def step(self, c):
        self.w = max(0, 1 - self.rate(c) * c.l2) * self.w - self.rate(c) * self.g
        if 0 < c.max_norm < np.linalg.norm(self.w):
            self.w *= c.max_norm / np.linalg.norm(self.w)
        self.bias -= (not c.noconstant) * c.bias_rate * self.rate(c) * self.bias_gradient


class Pegasos(DecaySgd):
    def rate(self, c):
        return c.learning_rate / (c.l2 * self.steps)


TWINS = {
    "gradient": Gradient,
    "ftrl": Ftrl,
    "pistol": Pistol,
    "coin": Coin,
    "adagrad": Adagrad,
    "pegasos": Pegasos,
    "decay_sgd": DecaySgd,
}
