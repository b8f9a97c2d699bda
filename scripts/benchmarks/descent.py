"""--coord_descent beside XGBoost's gblinear and liblinear: the time to reach one objective on news.

Each solver has one thread. Reading the file is left out, and turning rows into columns is not.
"""

import json
import re
import warnings
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import xgboost
from sklearn.linear_model import LogisticRegression

from benchmarks.matrix import news_matrix
from benchmarks.timing import print_header, print_row
from vwlite.callbacks import Callbacks
from vwlite.training.job import run_job

PENALTIES = ((0, 1e-4), (1e-5, 0))  # liblinear takes one kind at a time
CLOSENESS = 1e-4  # to the least objective, as a share of it
MOST_ROUNDS = 200
NEVER = float("inf")


class Problem(NamedTuple):
    path: Path
    X: Any
    y: np.ndarray
    l1: float
    l2: float

    def objective(self, weights: np.ndarray, bias: float) -> float:
        loss = np.logaddexp(0, -self.y * (self.X @ weights + bias)).mean()
        return loss + self.l1 * np.abs(weights).sum() + self.l2 / 2 * (weights @ weights)


class RoundTimer(Callbacks):
    def __init__(self) -> None:
        self.rounds: list[tuple[float, float]] = []  # seconds, objective

    def notice(self, message: str) -> None:
        if message.startswith("solving"):
            self._started = perf_counter()
        elif found := re.match(r"round \d+: objective ([^,]+)", message):
            self.rounds.append((perf_counter() - self._started, float(found[1])))


def vwlite_rounds(problem: Problem, tolerance: float = 1e-4) -> list[tuple[float, float]]:
    options = {"coord_descent": True, "loss_function": "logistic", "threads": 1}
    options |= {"data": [str(problem.path)], "l1": problem.l1, "l2": problem.l2}
    run_job(options | {"cd_tol": tolerance}, timer := RoundTimer())
    return timer.rounds


def vwlite(problem: Problem, target: float) -> float:
    return next((at for at, objective in vwlite_rounds(problem) if objective <= target), NEVER)


def gblinear(problem: Problem, target: float) -> float:
    """At a rate of 1, which gets there sooner than its default."""
    rows = xgboost.DMatrix(problem.X, problem.y > 0)
    parameters = {"booster": "gblinear", "updater": "coord_descent", "eta": 1, "nthread": 1}
    parameters |= {"objective": "binary:logistic", "alpha": problem.l1, "lambda": problem.l2}
    booster, seconds = xgboost.Booster(parameters | {"base_score": 0.5}, [rows]), 0.0
    for number in range(MOST_ROUNDS):
        started = perf_counter()
        booster.update(rows, number)
        seconds += perf_counter() - started
        model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
        if problem.objective(np.array(model["weights"][:-1]), model["weights"][-1]) <= target:
            return seconds
    return NEVER


def liblinear(problem: Problem, target: float) -> float:
    """The quicker of its solvers, at the loosest tolerance that gets there."""
    forms = [False] if problem.l1 else [False, True]
    return min(liblinear_form(problem, target, dual) for dual in forms)


def liblinear_form(problem: Problem, target: float, dual: bool) -> float:
    for tolerance in 10 ** -np.arange(0, 6, 0.5):
        model = LogisticRegression(
            C=1 / (len(problem.y) * (problem.l1 + problem.l2)),
            l1_ratio=float(problem.l1 > 0),
            solver="liblinear",
            dual=dual,
            tol=tolerance,
            random_state=0,
        )
        started = perf_counter()
        model.fit(problem.X, problem.y)
        seconds = perf_counter() - started
        if problem.objective(model.coef_[0], model.intercept_[0]) <= target:
            return seconds
    return NEVER


def measure(inputs: Path, repeats: int) -> None:
    X, y = news_matrix(inputs)
    warnings.filterwarnings("ignore", "Liblinear failed to converge")
    solvers = {"vwlite": vwlite, "XGBoost": gblinear, "liblinear": liblinear}
    print_header(f"Seconds; {X.shape[0]:,} rows, {X.nnz:,} values", "Objective", *solvers)
    for l1, l2 in PENALTIES:
        problem = Problem(inputs / "news.libsvm", X, y, l1, l2)
        target = vwlite_rounds(problem, tolerance=1e-6)[-1][1] * (1 + CLOSENESS)
        runs = [[solve(problem, target) for solve in solvers.values()] for _ in range(repeats)]
        seconds = (f"{median(each):.2f}" for each in zip(*runs, strict=True))
        print_row(f"--l1 {l1:g} --l2 {l2:g}", f"{target:.6f}", *seconds)
