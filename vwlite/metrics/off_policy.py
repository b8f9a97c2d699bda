"""What a policy would have cost, estimated from the log of another. docs/bandits.md cites the
sources of the formulas."""

import math
from collections.abc import Iterator, Mapping

from vwlite.core.typing import Any, NamedTuple

Z = 1.959964  # standard errors, for 95%
FEWEST_EFFECTIVE = 100  # examples
SUSPECT_ERRORS = 4  # standard errors, by which the mean weight may be off 1
POLICIES = ("model", "logging", "uniform")
_TITLES = {"model": "this model", "logging": "the logging policy", "uniform": "uniform choice"}


class Sums(NamedTuple):
    """Sums over the events, where c is the cost and x the importance times the policy's weight:
    its probability of the logged action, over the logged one."""

    x: float
    xc: float
    xx: float
    xxc: float
    xxcc: float
    largest: float  # x

    def with_event(self, cost: float) -> "Sums":
        """Return the sums with one more event, as heavy as the heaviest."""
        x = self.largest
        added = (x, x * cost, x * x, x * x * cost, x * x * cost * cost, 0)
        return Sums._make(own + more for own, more in zip(self, added, strict=True))

    def bound(self, errors: float) -> float:
        """Return the self-normalised mean, plus some of its standard errors."""
        mean = self.xc / self.x
        squares = self.xxcc - 2 * mean * self.xxc + mean * mean * self.xx
        return mean + errors * math.sqrt(max(squares, 0)) / self.x


class Estimate(NamedTuple):
    snips: float | None
    interval: tuple[float, float] | None
    ips: float
    effective_examples: float
    mean_weight: float

    @classmethod
    def of(cls, sums: Sums, weight: float, least: float, greatest: float) -> "Estimate":
        """Take the events' total importance, and the range of their costs."""
        if not sums.xx:
            return cls(None, None, 0.0, 0.0, 0.0)
        low, high = sums.with_event(least).bound(-Z), sums.with_event(greatest).bound(Z)
        interval = (max(low, least), min(high, greatest)) if least < greatest else None
        return cls(sums.bound(0), interval, sums.xc / weight, sums.x**2 / sums.xx, sums.x / weight)

    def negated(self) -> "Estimate":
        return self._replace(
            snips=None if self.snips is None else 0 - self.snips,
            interval=self.interval and (0 - self.interval[1], 0 - self.interval[0]),
            ips=0 - self.ips,
        )


class OffPolicy:
    """Holds an estimate for each of three policies: of the reward if the log has rewards, and
    otherwise of the cost."""

    def __init__(self, log: Mapping[str, Any], has_rewards: bool, is_loaded: bool) -> None:
        """A model that `is_loaded` from a file may have learned these very events before."""
        weight, self.examples, self._is_loaded = log["weight"], log["examples"], is_loaded
        self.measure = "reward" if has_rewards else "cost"
        self._costs = {
            name: Estimate.of(Sums(**log[name]), weight, log["least_cost"], log["greatest_cost"])
            for name in POLICIES
        }
        self.estimates = {
            name: each.negated() if has_rewards else each for name, each in self._costs.items()
        }
        self._doubly_robust = log["doubly_robust"] / weight * (-1 if has_rewards else 1)
        self._weight_error = math.sqrt(log["model"]["xx"]) / weight

    @property
    def cost(self) -> float | None:
        """Return the model's estimated cost, by which models are ranked."""
        return self._costs["model"].snips

    def verdict(self) -> str:
        own, logged = self._costs["model"].interval, self._costs["logging"].interval
        if own and logged and own[1] < logged[0]:
            proviso = ", if these events are new to it" if self._is_loaded else ""
            return f"This model is better than the logging policy{proviso}."
        if own and logged and own[0] > logged[1]:
            return "This model is worse than the logging policy."
        return "There is too little data to tell whether this model beats the logging policy."

    def warnings(self) -> Iterator[str]:
        own = self._costs["model"]
        if own.effective_examples < FEWEST_EFFECTIVE:
            yield (
                f"the model's estimated {self.measure} rests on only {own.effective_examples:.1f} "
                "effective examples; log more events, or explore more while logging"
            )
        if abs(own.mean_weight - 1) > SUSPECT_ERRORS * self._weight_error:
            yield (
                f"the mean importance weight is {own.mean_weight:.3g}, where 1 is expected, so the "
                "estimate is not to be trusted: the logged probabilities are wrong, logging never "
                "tried what the model chooses, or the model has learned these very events"
            )

    def table(self) -> tuple[list[str], list[list[str]]]:
        titles = ["policy", f"estimated {self.measure}", "95% interval", "effective examples"]
        return titles, [
            [
                _TITLES[name],
                "n.a." if each.snips is None else f"{each.snips:.6f}",
                "{:.6f} to {:.6f}".format(*each.interval) if each.interval else "n.a.",
                f"{each.effective_examples:,.1f}",
            ]
            for name, each in self.estimates.items()
        ]

    def record(self) -> dict[str, Any]:
        policies = {
            name: each._asdict() | {"interval": each.interval and list(each.interval)}
            for name, each in self.estimates.items()
        }
        policies["model"]["doubly_robust"] = self._doubly_robust
        common = {"measure": self.measure, "examples": self.examples, "verdict": self.verdict()}
        return common | policies
