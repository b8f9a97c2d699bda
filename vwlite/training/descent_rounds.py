"""How many rounds of coordinate descent to run, which one to keep, and what to say of them."""

from collections.abc import Callable

from vwlite.callbacks import Callbacks, plural
from vwlite.metrics.run_stats import PassLosses
from vwlite.model.descent.group import Status
from vwlite.model.descent.solver import Solution, Solver
from vwlite.options.config import Config

Evaluate = Callable[[], float | None]  # the model's loss on rows that it has not learned


def run_rounds(
    solver: Solver, config: Config, evaluate: Evaluate | None, callbacks: Callbacks
) -> Solution:
    """Return the last solution or, with `evaluate`, the best."""
    losses, best = PassLosses(), None
    measure = "validation loss" if config.validation else "holdout loss"
    for _ in range(config.cd_rounds):
        callbacks.check_for_stop()
        if not solver.run_round():
            break
        solution = solver.solution()
        line = (
            f"round {solution.rounds}: objective {solution.objective:.9g}, "
            f"{plural(solution.nonzero_count, 'non-zero weight')}"
        )
        if evaluate:
            solver.store(solution)
            losses.append(loss := evaluate())
            best = solution if losses.last_is_best else best
            line += "" if loss is None else f", {measure} {loss:.6f}"
        callbacks.notice(line)
        if losses.should_stop(config.early_terminate):
            break
    if best is None:
        _explain_stop(last := solver.solution(), config, callbacks)
        return last
    callbacks.notice(f"keeping round {best.rounds}, which has the least {measure}")
    return best


def _explain_stop(solution: Solution, config: Config, callbacks: Callbacks) -> None:
    rounds = plural(solution.rounds, "round")
    if Status.STALLED in solution.statuses:
        callbacks.warn(
            "--coord_descent stopped short of the optimum, as no step lowered the objective; "
            "rescale extreme values or base predictions, or raise --l2"
        )
    elif Status.RUNNING not in solution.statuses:
        callbacks.notice(f"converged after {rounds}")
    elif config.cd_tol:
        callbacks.warn(
            f"--coord_descent has not been seen to converge in {rounds}; "
            "raise --cd_rounds or --l2, or go on with -i"
        )
