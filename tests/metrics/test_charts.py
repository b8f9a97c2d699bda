"""What a browser would draw, measured in the charts' SVG."""

import random
import re
from base64 import b64decode
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from sklearn.calibration import calibration_curve

from vwlite.metrics import charts

LEAST_GAP = 4  # points, which is a little over a space


def groups(chart, prefix):
    svg = ElementTree.fromstring(b64decode(chart[1]))
    return [each for each in svg.iter() if each.get("id", "").startswith(prefix)]


def texts(chart, prefix):
    return [text for group in groups(chart, prefix) for text in group.findall(".//{*}text")]


def width_of(text):
    font = FontProperties(size=float(re.search(r"([\d.]+)px", text.get("style"))[1]))
    return text_to_path.get_text_width_height_descent(text.text, font, ismath=False)[0]


def effect(values, names=("",), height=1.0, is_date=False):
    curves = {name: np.linspace(0, height, len(values)) for name in names}
    return charts.effect("x", "prediction", values, curves, [], is_date, (-height, height))


def ranges():
    rng = random.Random(0)
    yield from [(-160_000, 235_000), (-0.00016, 0.00023), (-350_000, -100_000), (-122.3, -121.2)]
    for _ in range(8):
        scale = 10 ** rng.uniform(-5, 6)
        low = scale * rng.choice([-1, -0.4, 0, 30, -300])
        yield low, low + scale


@pytest.mark.parametrize(("low", "high"), list(ranges()))
def test_the_numbers_along_an_axis_stay_apart(low, high):
    values = np.linspace(low, high, 50)
    effects = (effect(values, height=height) for height in (3e5, 3e10))
    for chart in charts.residuals([(each, 1) for each in values]), *effects:
        labels = texts(chart, "xtick")
        assert len(labels) >= 2
        for left, right in pairwise(labels):
            between = float(right.get("x")) - float(left.get("x"))
            assert between - (width_of(left) + width_of(right)) / 2 >= LEAST_GAP


@pytest.mark.parametrize(("low", "high"), [*ranges(), (-0.3, 0.4), (1e10, 4e10), (5e6, 5e6 + 9)])
def test_each_number_on_an_axis_is_the_value_there(low, high):
    chart = charts.holdout_losses([high, low], 1)
    labels = [each.text.replace("\N{MINUS SIGN}", "-") for each in texts(chart, "ytick")]
    plain = (each.replace(",", "").replace("M", "e6").replace("B", "e9") for each in labels)
    values, margin = list(map(float, plain)), (high - low) / 10
    assert low - margin <= min(values) < max(values) <= high + margin
    assert all(value == 0 or abs(value) > margin / 10 for value in values)


@pytest.mark.parametrize(
    ("first", "last", "shown"),
    [
        (19783, 19833, "2024-03-01 2024-03-26 2024-04-20"),
        (19783.2, 19790.3, "2024-03-01 2024-03-05 2024-03-08"),
        (19783.25, 19783.75, "2024-03-01 06:00 2024-03-01 12:00 2024-03-01 18:00"),
        (0.25, 0.5, "06:00 09:00 12:00"),
        (-719162, 2932896, "0001-01-01 5000-07-02 9999-12-31"),
    ],
)
def test_dates_are_marked_as_dates(first, last, shown):
    labels = texts(effect([first, last], is_date=True), "xtick")
    assert [each.text for each in labels] == shown.split()


@pytest.mark.parametrize("examples", [[5], [20, 40, 55], [20, 900], [20, 2000]])
def test_the_learning_curve_of_few_examples_is_numbered(examples):
    chart = charts.loss_curve("", [(each, 1, 1) for each in examples], None)
    assert len(texts(chart, "xtick")) >= min(len(examples), 2)


def test_a_year_has_no_comma():
    labels = texts(effect(np.arange(1990.0, 2025)), "xtick")
    assert {each.text for each in labels} >= {"2000", "2010"}


@pytest.mark.parametrize("last", [1, 3, 6, 23])
def test_a_column_of_whole_numbers_is_marked_at_whole_numbers(last):
    labels = texts(effect(np.arange(last + 1.0)), "xtick")
    assert len(labels) >= 2
    assert all(each.text.isdigit() for each in labels)


@pytest.mark.parametrize(
    "draw",
    [
        lambda: effect([0, 1], "ABCDE"),
        lambda: effect([0, 1], [f"{n}_card_payment_not_recognised" for n in range(5)]),
        lambda: effect([0, 1], [f"{n}_PAYMENT" for n in range(5)]),
        lambda: charts.loss_curve("", [(1, 1, 1), (10, 0, 0)], 0.5),
        lambda: charts.holdout_losses([3, 1, 2], 1),
    ],
)
def test_a_legend_is_whole_and_covers_no_curve(draw):
    chart = draw()
    svg = ElementTree.fromstring(b64decode(chart[1]))
    plot = svg.find(".//{*}clipPath/{*}rect")
    names = texts(chart, "legend")
    assert names
    for name in names:
        assert float(name.get("y")) > float(plot.get("y")) + float(plot.get("height"))
        assert 0 < float(name.get("x")) < float(svg.get("viewBox").split()[2]) - width_of(name)


@pytest.mark.parametrize("low", [None, 0, -1])
def test_calibration_is_drawn_for_each_tenth_of_a_rare_event(low):
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.001, 0.05, 5000)
    happened = rng.random(5000) < 2 * chances
    scores = np.log(chances / (1 - chances)) if low is None else low + (1 - low) * chances
    sides = ([(score, 1) for score in scores[happened == side]] for side in (False, True))
    observed, predicted = calibration_curve(happened, chances, n_bins=10, strategy="quantile")
    assert charts.calibration_points(*sides, low) == pytest.approx(np.array([predicted, observed]))


def test_equal_scores_stay_in_one_point_of_calibration():
    assert charts.calibration_points([(0.25, 70)], [(0.25, 30)], 0).tolist() == [[0.25], [0.3]]
