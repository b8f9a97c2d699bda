"""Rounds over all the classes at once, from a model's weights and back into them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import mmh3

from vwlite.core.buffer import Buffer
from vwlite.model.descent.columns import Columns
from vwlite.model.descent.group import Group, Status
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.rules.coord_descent import CoordDescent

Result = TypeVar("Result")

# With the data, these decide whether a class that has stopped still has nothing to do.
_PROBLEM_OPTIONS = (
    "loss_function", "logistic_labels", "l1", "l2", "learning_rate", "feature_selector",
    "selector_top_k", "cd_tol",
)  # fmt: skip


class Solution(NamedTuple):
    """This is where the solver stood after some round. The lists are by class."""

    rounds: int  # over every run that has trained the model
    objective: float
    nonzero_count: int
    weights: list[Buffer]
    biases: list[float]
    statuses: list[int]


class Solver:
    def __init__(self, model: Model, columns: Columns, threads: int) -> None:
        rule, config = model.rule, model.config
        assert isinstance(rule, CoordDescent)
        self._rule, self._config = rule, config
        self._columns, self._threads = columns, threads
        self._digest = _problem_digest(config, columns.digest())
        biases, statuses, self._rounds, digest = rule.progress()
        if digest != self._digest:
            statuses = [Status.RUNNING] * config.outputs

        def load(at: int) -> Group:
            weights = rule.read_weights(columns.slots, at)
            return Group(config, columns, at, weights, biases[at], statuses[at])

        self._groups = self._for_each_class(load)

    def run_round(self) -> bool:
        """Run a round, and return False if every class had already stopped."""
        ran = any(self._for_each_class(lambda at: self._groups[at].run_round(self._rounds)))
        self._rounds += ran
        return ran

    def solution(self) -> Solution:
        return Solution(
            self._rounds,
            sum(group.value for group in self._groups) / self._columns.total_weight,
            sum(group.nonzero_count for group in self._groups),
            [group.weights for group in self._groups],
            [group.bias for group in self._groups],
            [group.status for group in self._groups],
        )

    def store(self, solution: Solution) -> None:
        """Write a solution into the model."""
        table = self._rule.table
        if self._config.l1 or self._config.l2:  # 0 is then best for a slot that no example has
            table.reset([0.0] * table.width)
        table.reserve(len(self._columns) << table.output_bits)
        for position, weights in enumerate(solution.weights):
            self._rule.write_weights(self._columns.slots, position, weights)
        self._rule.set_progress(solution.biases, solution.statuses, solution.rounds, self._digest)

    def _for_each_class(self, work: Callable[[int], Result]) -> list[Result]:
        """This thread only waits, even for a single class, so that it is free to take a signal."""
        with ThreadPoolExecutor(self._threads) as pool:
            try:
                return list(pool.map(work, range(self._config.outputs)))
            except BaseException:
                self._columns.abandon()
                raise


def _problem_digest(config: Config, data_digest: int) -> int:
    """Return a digest of the data and the objective that a float64 can hold."""
    problem = repr([data_digest, *(getattr(config, name) for name in _PROBLEM_OPTIONS)])
    return mmh3.hash128(problem) % 2**53


def memory_needed(model: Model, columns: Columns, threads: int) -> int:
    """Return the bytes for the columns, the solver and the model's table."""
    config, table = model.config, model.rule.table
    classes, at_once = config.outputs, min(threads, config.outputs)
    weight_copies = 2 if config.holds_out else 1  # the best round's are kept too
    per_row = 12 + 8 * classes + 24 * at_once
    per_column = 64 + 8 * classes * weight_copies + 32 * at_once
    table_bytes = table.dense_bytes
    if config.sparse_weights:
        table_bytes = len(columns) * (32 + (4 * table.stride << table.output_bits))
    solver_bytes = per_row * columns.row_count + per_column * len(columns)
    return 8 * columns.entry_count + solver_bytes + table_bytes
