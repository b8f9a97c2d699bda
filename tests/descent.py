"""Small problems for coordinate descent, whose features are their own slots."""

import re
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tests.models import weights
from tests.support import vwlite, write
from vwlite.core.batch import CONSTANT_HASH

BITS = 10
DESCENT = f"--coord_descent -b {BITS}"


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    importances: np.ndarray

    def lines(self):
        return [
            f"{label} {importance} | "
            + " ".join(f"{at}:{value}" for at, value in enumerate(row) if value)
            + "\n"
            for row, label, importance in zip(*self, strict=True)
        ]

    def write(self, path="d"):
        return write(path, "".join(self.lines()))


def problem(labels="logistic", rows=200, width=12, seed=0):
    """`labels` is "logistic", "squared" or a number of classes. float32 holds every number."""
    rng = np.random.default_rng(seed)
    X = rng.integers(-8, 9, (rows, width)) / 4 * (rng.random((rows, width)) < 0.4)
    truth = rng.normal(size=(width, labels if isinstance(labels, int) else 1))
    scores = X @ truth + 0.5
    if labels == "logistic":
        y = np.where(rng.random(rows) < expit(scores[:, 0]), 1, -1)
    elif labels == "squared":
        y = np.round(8 * (scores[:, 0] + rng.normal(size=rows))) / 8
    else:
        y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1) + 1
    return Problem(X, y, rng.choice([0.5, 1, 1, 3], rows))


def solution(model, width, classes=1):
    """A row for each feature and then the bias, and a column for each class."""
    output_bits = (classes - 1).bit_length()
    firsts = np.array([*range(width), CONSTANT_HASH]) << output_bits
    return weights(model)[(firsts[:, None] + np.arange(classes)) % 2**BITS]


def solve(flags, text, width=1):
    """The weights and then the bias."""
    vwlite(f"{DESCENT} {flags} -d {write('d', text)} -f m")
    return solution("m", width)[:, 0]


def by_round(result, figure="objective"):
    return [float(each) for each in re.findall(rf"(?m)^round .*{figure} ([\d.e-]+)", result.stderr)]
