"""The report's charts, as SVG."""

import io
import warnings
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, MaxNLocator
from numpy.typing import NDArray

from vwlite.callbacks import printable
from vwlite.metrics.evaluation import Chart
from vwlite.metrics.off_policy import OffPolicy

BLUE, PALE_BLUE, GREY, ORANGE = "#2563a8", "#a9c7e8", "#7b8794", "#d9822b"
MOST_NAMED_CLASSES = 30
LONGEST_NAME = 18
UNITS = ((1e6, "M"), (1e9, "B"))
MOST_INTERVALS = 8  # between the numbers along an axis
DIGIT_WIDTH, MARGINS = 0.09, 0.55  # inches, at most; the second is without the numbers at the left
EFFECT_WIDTH, LEGEND_ROW = 3.7, 0.2  # inches

Points = Sequence[tuple[float, float]]


def loss_curve(
    title: str, points: Sequence[tuple[float, float, float]], constant: float | None
) -> Chart:
    examples, average, recent = zip(*points, strict=True)
    axes = _axes("examples", "loss")
    axes.plot(examples, recent, color=PALE_BLUE, label="recent")
    axes.plot(examples, average, color=BLUE, label="average so far", marker="o", markevery=[-1])
    if constant is not None:
        axes.axhline(constant, color=GREY, linestyle="--", linewidth=1, label="best constant")
    if examples[-1] >= 100 * examples[0]:  # so that two powers of ten are marked
        axes.set_xscale("log")
        axes.tick_params(which="minor", labelbottom=False)
    else:
        _space_ticks(axes, whole=True)
    _legend(axes, ncols=3)
    return _chart(title, axes)


def holdout_losses(losses: Sequence[float | None], best_pass: int) -> Chart:
    values = np.array(losses, dtype=float)
    axes = _axes("pass", "holdout loss")
    axes.plot(range(1, len(values) + 1), values, color=BLUE, marker=".")
    axes.plot(best_pass + 1, values[best_pass], "o", color=ORANGE, label="best pass")
    _space_ticks(axes, whole=True)
    _legend(axes)
    return _chart("Holdout loss by pass", axes)


def roc(negatives: Points, positives: Points) -> Chart:
    """Draw the curve from each class's scores, which ascend and have weights."""
    thresholds = np.unique([-np.inf, *(score for score, _ in (*negatives, *positives))])
    rates = []
    for points in (negatives, positives):
        scores, weights = np.transpose(points)
        below = np.concatenate([[0], np.cumsum(weights)]) / weights.sum()
        rates.append(1 - below[np.searchsorted(scores, thresholds, side="right")])
    axes = _square("false positive rate", "true positive rate", 1)
    axes.plot(*rates, color=BLUE)
    return _chart("ROC curve", axes)


def calibration(negatives: Points, positives: Points, low: float | None) -> Chart:
    rates = calibration_points(negatives, positives, low)
    axes = _square("predicted probability", "observed share of positives", rates.max() or 1)
    axes.plot(*rates, color=BLUE, marker="o", markersize=4)
    return _chart("Calibration", axes)


def calibration_points(
    negatives: Points, positives: Points, low: float | None
) -> NDArray[np.float64]:
    """Return the predicted and the observed rate in each tenth of the weight. Tenths of the range
    would put all of a rare event in one. Scores run from `low` to 1, or else are log odds."""
    scores, weights = np.transpose([*negatives, *positives])
    chances = (1 + np.tanh(scores / 2)) / 2 if low is None else (scores - low) / (1 - low)
    chances, is_positive = np.clip(chances, 0, 1), np.arange(len(scores)) >= len(negatives)
    _, ranks = np.unique(chances, return_inverse=True)  # so that equal ones stay together
    shares = np.bincount(ranks, weights) / weights.sum()
    tenths = (10 * (np.cumsum(shares) - shares / 2)).astype(int)[ranks]
    totals, *sums = (np.bincount(tenths, weights * each) for each in (1, chances, is_positive))
    return np.asarray(np.array(sums)[:, totals > 0] / totals[totals > 0])


def residuals(points: Points) -> Chart:
    """Draw ascending, weighted residuals as a histogram. Outliers join the outermost bars."""
    values, weights = np.transpose(points)
    shares = weights / weights.sum()
    low, high = values[np.searchsorted(np.cumsum(shares), [0.002, 0.998])]
    margin = max(abs(low), 1) / 2 if low == high else 0
    axes = _axes("label minus prediction", "share of examples")
    edges = np.linspace(low - margin, high + margin, 42).tolist()
    axes.hist(np.clip(values, low, high), bins=edges, weights=shares, color=BLUE)
    axes.axvline(0, color=GREY, linestyle="--", linewidth=1)
    _space_ticks(axes)
    return _chart("Residuals", axes)


def confusion(weights: Sequence[Sequence[float]], names: Sequence[str]) -> Chart:
    """Draw a matrix that has a row for each true class."""
    matrix = np.array(weights)
    totals = matrix.sum(axis=1, keepdims=True)
    axes = _axes("predicted class", "true class", height=4.4)
    shares = matrix / np.where(totals, totals, 1)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.figure.colorbar(image, label="share of the true class", shrink=0.8)
    places = range(0, len(names), -(-len(names) // MOST_NAMED_CLASSES))
    shown = [_shortened(printable(names[place])) for place in places]
    axes.set_xticks(places, shown, rotation=90, fontsize=8, parse_math=False)
    axes.set_yticks(places, shown, fontsize=8, parse_math=False)
    return _chart("Confusion matrix", axes)


def recalls(shares: Sequence[float]) -> Chart:
    axes = _axes("share of the class predicted rightly", "classes")
    axes.hist(shares, bins=20, range=(0, 1), color=BLUE)
    return _chart("Recall by class", axes)


def policy_values(found: OffPolicy) -> Chart:
    better = "higher" if found.measure == "reward" else "lower"
    axes = _axes(f"estimated {found.measure} per event ({better} is better)", "")
    for place, (estimate, colour) in enumerate(
        zip(found.estimates.values(), (BLUE, ORANGE, GREY), strict=True)
    ):
        axes.plot(estimate.interval or [], [place] * len(estimate.interval or []), color=colour)
        if estimate.snips is not None:
            axes.plot(estimate.snips, place, "o", color=colour)
    axes.set_yticks(range(len(found.estimates)), list(found.estimates))
    axes.set_ylim(len(found.estimates) - 0.5, -0.5)
    _space_ticks(axes)
    return _chart("Each policy, with its 95% interval", axes)


def effect(
    column: str,
    measure: str,
    values: Sequence[float],
    curves: Mapping[str, Sequence[float]],
    deciles: Sequence[float],
    is_date: bool,
    limits: tuple[float, float],
) -> Chart:
    axes = _axes("", f"mean {measure}", height=2.5, width=EFFECT_WIDTH)
    colours = (BLUE, ORANGE, "#3b8c5a", "#9a4fa8", GREY)
    lines = [
        axes.plot(values, curve, color=colour)[0]
        for curve, colour in zip(curves.values(), colours, strict=False)
    ]
    axes.update_datalim([(values[0], limit) for limit in limits])
    marks = [each for each in deciles if values[0] <= each <= values[-1]]
    axes.vlines(marks, 0, 0.04, GREY, linewidth=1, transform=axes.get_xaxis_transform())
    if is_date:  # matplotlib's own dates fail near 9999-12-31, which tables use for "never"
        days = np.linspace(values[0], values[-1], 3)
        days = np.round(days) if days[-1] - days[0] >= len(days) else days
        axes.set_xticks(days, [shown_date(each).replace(" ", "\n") for each in days], fontsize=8)
    else:
        _space_ticks(axes, whole=all(value % 1 == 0 for value in values))
    if len(curves) > 1:
        names = [_shortened(printable(name)) for name in curves]
        across = int(EFFECT_WIDTH / DIGIT_WIDTH / (max(map(len, names)) + 2))
        _legend(axes, handles=lines, labels=names, ncols=across, fontsize=8, handlelength=1)
    return _chart(column, axes)


def shown_date(days: float) -> str:
    """Spell a date's number, the days since 1970. A time with no date falls on the first."""
    date, time = str(np.datetime64(round(days * 24 * 60), "m")).split("T")
    return time if 0 <= days < 1 else f"{date} {time}".removesuffix(" 00:00")


class _FullNumbers(Formatter):
    """Gives each tick its whole value. matplotlib would put a factor or an offset in a corner."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        largest = max(map(abs, values), default=0)
        comma = "," if largest >= 1e4 else ""  # so that a year has none
        unit, mark = next((each for each in UNITS if 1 <= largest / each[0] < 1000), (1, ""))
        # A tick at 0 is found by adding steps, and so may be a little off.
        return [
            self.fix_minus(f"{value / unit:{comma}.12g}{mark}")
            if abs(value) > 1e-12 * largest
            else "0"
            for value in values
        ]


def _space_ticks(axes: Axes, whole: bool = False) -> None:
    """Number the axis across as closely as fits. matplotlib allows for only a few digits."""
    width = _figure_of(axes).get_figwidth() - MARGINS - _longest(axes.yaxis) * DIGIT_WIDTH
    low, high = axes.get_xlim()
    for intervals in range(MOST_INTERVALS, 1, -1):
        locator = MaxNLocator(intervals, steps=[1, 2, 3, 5, 10], integer=whole, min_n_ticks=1)
        axes.xaxis.set_major_locator(locator)
        if np.diff(locator())[0] / (high - low) * width >= (_longest(axes.xaxis) + 1) * DIGIT_WIDTH:
            return


def _longest(axis: Axis) -> int:
    return max(len(label.get_text()) for label in axis.get_ticklabels())


def _legend(axes: Axes, **options: Any) -> None:
    """Put it beneath the chart, where it covers no curve and cannot be taken for a point."""
    figure = _figure_of(axes)
    texts = figure.legend(loc="outside lower center", frameon=False, **options).get_texts()
    for text in texts:
        text.set_parse_math(False)
    rows = -(-len(texts) // options.get("ncols", 1))
    figure.set_figheight(figure.get_figheight() + LEGEND_ROW * rows)


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."


def _axes(across: str, up: str, height: float = 3.1, width: float = 5.4) -> Axes:
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(_FullNumbers())
    return axes


def _square(across: str, up: str, side: float) -> Axes:
    axes = _axes(across, up)
    axes.plot([0, side], [0, side], color=GREY, linestyle="--", linewidth=1)
    return axes


def _figure_of(axes: Axes) -> Figure:
    figure = axes.get_figure(root=True)
    assert figure
    return figure


def _chart(title: str, axes: Axes) -> Chart:
    figure, svg = _figure_of(axes), io.BytesIO()
    # Text is left for the browser to draw, so a glyph that matplotlib's font lacks is no loss.
    # A fixed salt and no date make the same run give the same page.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "vwlite"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return title, b64encode(svg.getvalue()).decode()
