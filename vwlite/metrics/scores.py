"""The metrics of predictions that are one number, for regression or for two classes."""

import math
from collections.abc import Iterator
from itertools import accumulate

from vwlite.core.typing import Any, NamedTuple
from vwlite.metrics.counts import ScoreCounts
from vwlite.metrics.evaluation import Chart, ClassFigures, Evaluation, Figure, entropy
from vwlite.metrics.histogram import chance_above
from vwlite.model.model import WIDE_RANGE, Model
from vwlite.options.config import Config
from vwlite.options.labels import side_words
from vwlite.rules.losses import make_loss

LARGE_LABEL = 30  # for rates that are set for labels of about 1
NEAR, FAR = 0.001, 0.1  # shares of the range by which a score is clipped at all, and by much
MANY_TIES = 0.02  # of the labels
PAST_ZERO = 0.25  # both, at a limit of 0; a linear model of counts or prices does dip below 0


class Band(NamedTuple):
    """Sums the examples whose predicted probability lies in one tenth of its range."""

    weight: float
    predicted: float  # the weight expected to be positive
    observed: float


def format_score(score: float, config: Config) -> str:
    return f"{score:.4f}" if abs(score) < 1e8 else f"{score:.6e}"


class ScoreEvaluation(Evaluation):
    counts: ScoreCounts
    clipping_effect = "they show the limit in place of the score"

    def __init__(self, config: Config) -> None:
        self.config, self.counts = config, ScoreCounts(config)
        self.loss_is_error_rate = config.binary

    def constant_loss(self) -> float:
        config, labels, weight = self.config, self.counts.labels, self.counts.sums["weight"]
        if config.binary:
            positive = labels.weight_above(sum(config.logistic_labels) / 2)
            return max(min(positive, weight - positive), 0)
        if config.loss.is_squared:
            return self._label_variance() * weight
        return max(labels.least_loss(make_loss(config), WIDE_RANGE if config.loss.links else 0), 0)

    def figures(self) -> dict[str, Figure]:
        found = self._binary_figures() if self._is_binary() else {}
        return found if self.config.classifies else found | self._regression_figures()

    def in_words(self, figures: dict[str, Figure]) -> str:
        if "AUC" in figures:
            chance = f"{figures['AUC'].model:.1%} of the time; chance would give 50%"
            return f"It scores a positive example above a negative one {chance}."
        if "coverage" in figures:
            (own, constant), aim = figures["coverage"], self.config.quantile_tau
            ties = f", but so many are equal that the best constant has {constant:.1%}"
            has_ties = constant > aim + MANY_TIES + 1 / self.counts.sums["examples"]
            ending = f"the aim is {aim:.1%}{ties * has_ties}"
            return f"{own:.1%} of the labels are at or below its prediction; {ending}."
        if "MAE" in figures and self.config.loss_function != "expectile":  # which aims off centre
            error, rival = (
                f"{each:,.0f}" if each >= 1000 else f"{each:.3g}" for each in figures["MAE"]
            )
            return f"Its predictions are off by {error} on average, and a constant's by {rival}."
        return ""

    def by_class(self, model: Model) -> list[ClassFigures]:
        if not self._is_binary():
            return []
        (no, false_yes), (yes, true_yes) = self._sides()
        names = side_words(self.config)
        if not (self.config.has_two_sides or self.config.has_soft_labels):
            names = [f"{label:g}" for label in self._labels()]
        said_yes = false_yes + true_yes
        sides = (no, no + yes - said_yes, no - false_yes), (yes, said_yes, true_yes)
        rows = zip(names, sides, strict=True)
        return [ClassFigures.of(name, *side) for name, side in rows if side[0] + side[1] > 0]

    def summary_lines(self, tally: dict[str, Any]) -> Iterator[str]:
        """Yield VW's best constant. Its loss is known only while there are just two labels."""
        weight, label_sum = tally["run"]["labelled_weight"], tally["run"]["label_sum"]
        config, (low, high) = self.config, sorted(tally["first_labels"])
        if weight <= 0 or low == high:
            return
        low_weight = (label_sum - high * weight) / (low - high)
        high_weight, has_two_labels = weight - low_weight, tally["distinct_labels"] <= 2
        if config.loss.is_squared:
            constant = label_sum / weight
        elif has_two_labels and config.loss_function == "hinge":
            constant = 1.0 if high_weight > low_weight else -1.0
        elif has_two_labels and config.loss_function == "quantile":
            constant = high if config.quantile_tau * weight < high_weight else low
        elif has_two_labels and config.loss_function == "logistic":
            low, high = config.logistic_labels
            if min(low_weight, high_weight) <= 0:
                constant = 1.0 if low_weight <= 0 else -1.0
            else:
                constant = math.log(high_weight / low_weight)
        else:
            return
        yield f"best constant = {constant:.6f}"
        if has_two_labels:
            loss = make_loss(config)
            total = low_weight * loss(constant, low) + high_weight * loss(constant, high)
            yield f"best constant's loss = {total / weight:.6f}"

    def causes(self) -> Iterator[str]:
        if self.config.loss.takes_any_scale and not self.config.label_scale:
            largest = max(map(abs, self._labels()), default=0)
            if largest > LARGE_LABEL:
                yield f"labels such as {largest:g} are too far from 0 (--standardize_label)"

    def count_labels(self) -> int:
        return len(self.counts.labels)

    def clipped_rows(self, model: Model, low: float, high: float) -> tuple[int, int]:
        labels = [0, *self._labels()]
        learned_range = model.task.least_label, model.task.greatest_label
        if learned_range in ((0, 1), (-1, 1)) and set(labels) <= {-1, 0, 1}:
            return 0, 0  # the limits are two classes
        overshoots = self.counts.overshoots.points()

        def count_beyond(share: float) -> int:
            below = (high - low) * (PAST_ZERO if low == 0 == min(labels) else share)
            above = (high - low) * (PAST_ZERO if high == 0 == max(labels) else share)
            return round(sum(count for each, count in overshoots if not -below <= each <= above))

        return count_beyond(NEAR), count_beyond(FAR)

    def charts(self, model: Model) -> Iterator[Chart]:
        from vwlite.metrics import charts  # needs the `report` extra

        counts = self.counts
        if self._is_binary():
            sides = counts.negatives.points(), counts.positives.points()
            if all(sides):
                yield charts.roc(*sides)
            if self._bands():
                yield charts.calibration(*sides, self._score_of_no_chance())
        elif residuals := counts.residuals.points():
            yield charts.residuals(residuals)

    def _labels(self) -> list[float]:
        return [label for label, _ in self.counts.labels.points()]

    def _is_binary(self) -> bool:
        if self.config.classifies:
            return True
        may_be = self.config.loss_function != "poisson" and len(self.counts.labels) == 2
        return may_be and self._labels() in ([-1, 1], [0, 1])

    def _negative_label(self) -> float:
        return -1 if self.config.classifies else self._labels()[0]

    def _score_of_no_chance(self) -> float | None:
        """Return the score whose probability is 0, or None if the scores are log odds."""
        has_link = not self.config.binary and self.config.link != "identity"
        is_log_odds = has_link or self.config.loss_function == "logistic"
        return None if is_log_odds else self._negative_label()

    def _bands(self) -> list[Band]:
        """Return the bands of the probabilities that -p stands for, if it stands for any."""
        config, counts = self.config, self.counts
        link = "identity" if config.binary else config.link
        if not (config.loss_function == "logistic" or config.loss.is_squared) or link == "poisson":
            return []
        low = self._score_of_no_chance()
        negatives, positives = (s.by_probability(low) for s in (counts.negatives, counts.positives))
        sides = zip(negatives, positives, strict=True)
        return [Band(no[0] + yes[0], no[1] + yes[1], yes[0]) for no, yes in sides if no[0] + yes[0]]

    def _sides(self) -> list[tuple[float, float]]:
        """Return the weight of the negatives and of the positives: all, and predicted positive."""
        threshold = (self._negative_label() + 1) / 2
        sides = self.counts.negatives, self.counts.positives
        return [(each.weight_above(-math.inf), each.weight_above(threshold)) for each in sides]

    def _binary_figures(self) -> dict[str, Figure]:
        negatives, positives = self.counts.negatives, self.counts.positives
        (negative, false_positive), (positive, true_positive) = self._sides()
        if not (weight := negative + positive):
            return {}
        found = {}
        if self.config.loss_function == "logistic":
            total = negatives.total_log_loss(-1) + positives.total_log_loss(1)
            found["log loss"] = Figure(total / weight, entropy([negative, positive]))
        if negative and positive:
            found["AUC"] = Figure(chance_above(positives, negatives), 0.5)
        right = true_positive + negative - false_positive
        found["accuracy"] = Figure(right / weight, max(negative, positive) / weight)
        if bands := self._bands():
            if positive:
                found["calibration"] = Figure(sum(band.predicted for band in bands) / positive, 1.0)
            gap = sum(abs(band.predicted - band.observed) for band in bands)
            found["calibration error"] = Figure(gap / weight, 0.0)
        return found

    def _regression_figures(self) -> dict[str, Figure]:
        sums, variance = self.counts.sums, self._label_variance()
        squared_error = sums["squared_error"] / sums["weight"]
        half_distance = make_loss(Config(loss_function="quantile"))  # least at the median
        spread = 2 * self.counts.labels.least_loss(half_distance)
        found = {
            "RMSE": Figure(math.sqrt(squared_error), math.sqrt(variance)),
            "MAE": Figure(sums["absolute_error"] / sums["weight"], spread / sums["weight"]),
        }
        if variance:
            found["R^2"] = Figure(1 - squared_error / variance, 0.0)
        # A checkpoint from before this was counted leaves it unknown.
        if self.config.loss_function == "quantile" and not math.isnan(sums["above"]):
            found["coverage"] = Figure(1 - sums["above"] / sums["weight"], self._least_coverage())
        return found

    def _least_coverage(self) -> float:
        """Return the best constant's, which takes in all the labels that equal the quantile."""
        totals = list(accumulate(weight for _, weight in self.counts.labels.points()))
        shares = (total / totals[-1] for total in totals)
        return next(share for share in shares if share >= self.config.quantile_tau)

    def _label_variance(self) -> float:
        sums = self.counts.sums
        mean_offset = sums["offset"] / sums["weight"]
        return max(sums["squared_offset"] / sums["weight"] - mean_offset**2, 0)
