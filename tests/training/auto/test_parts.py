"""The parts of --auto, each against a plain twin or a known truth."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from vwlite.loader import sample
from vwlite.options.resolve import resolve_config
from vwlite.readers.arrays import label_rows
from vwlite.readers.matrices import matrix_loaders
from vwlite.training.auto.contents import Number
from vwlite.training.auto.label_order import are_unordered
from vwlite.training.auto.repeats import Repeats
from vwlite.training.auto.screen import Operand, Screen
from vwlite.training.auto.views import ladder


def numbered_batches(rows, size):
    for start in range(0, rows, size):
        labels = np.arange(start, min(start + size, rows), dtype=np.float32)
        [load] = matrix_loaders(resolve_config({}), np.ones((len(labels), 2)))
        label_rows(batch := load(), labels, np.ones_like(labels))
        yield batch, len(labels)


@pytest.mark.parametrize("size", [7, 500, 3000])
@pytest.mark.parametrize(("limit", "value"), [("MOST_ROWS", 100), ("MOST_FEATURES", 200)])
def test_the_sample_is_the_rows_of_the_least_keys(monkeypatch, size, limit, value):
    monkeypatch.setattr(sample, limit, value)
    drawn = sample.Sample.draw(numbered_batches(3000, size), seed=5)
    keys = np.random.default_rng(5).random(3000)
    assert drawn.labels.tolist() == sorted(np.argsort(keys)[:100])
    assert drawn.population == 3000


def test_knots_are_quantiles_and_recurring_values_are_categories_too():
    values = np.random.default_rng(0).integers(0, 300, 5000).astype(np.float32) ** 2
    *hats, exact = ladder(Number("x", values))
    for view, intervals in zip(hats, (4, 16, 64), strict=True):
        quantiles = np.quantile(values, np.linspace(0, 1, intervals + 1), method="lower")
        assert view.numbers == tuple(np.unique(quantiles))
    assert exact.kind == "exact"


def test_views_that_coincide_count_once():
    views = ladder(Number("x", np.array([1, 2, np.nan, 7, 2], np.float32)))
    assert {view.numbers for view in views} == {(1, 2, 7)}
    assert len(set(views)) == 1


@pytest.mark.parametrize("outputs", [1, 3])
def test_the_screen_scores_each_row_before_it_learns_it(outputs):
    rng, rows, ridge = np.random.default_rng(0), 200, 2.5
    hashes = rng.integers(0, 2**32, (2, 3), np.uint32)
    hashes = np.array([rng.choice(own, (rows, 2)) for own in hashes])
    values = rng.random((2, rows, 2), np.float32)
    slopes, curvatures = rng.normal(size=(rows, outputs)), rng.random((rows, outputs))
    sums, expected, left = defaultdict(lambda: np.zeros((2, outputs))), 0, slopes.copy()
    for row in range(rows):
        features = [
            ((hashes[0, row, a], hashes[1, row, b]), values[0, row, a] * values[1, row, b])
            for a, b in product(range(2), repeat=2)
        ]
        score = -sum(x * sums[key][0] / (sums[key][1] + ridge) for key, x in features)
        expected -= (score * (slopes[row] + curvatures[row] * score / 2)).sum()
        left[row] += curvatures[row] * score
        for key, x in features:
            sums[key] += [x * slopes[row], x * curvatures[row]]
    starts = np.arange(rows + 1) * 2
    operands = [Operand(starts, hashes[at].ravel(), values[at].ravel()) for at in range(2)]
    screen = Screen(kept := slopes.astype(np.float32), curvatures.astype(np.float32), ridge)
    assert screen.gain(operands) == pytest.approx(expected, rel=1e-3)
    screen.gain(operands, accepts=True)
    np.testing.assert_allclose(kept, left, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["rare counts", "ratings", "noise", "classes", "rare classes"])
def test_the_kind_of_label_is_not_left_to_chance(kind, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(3000, 8))
    scores = rows @ rng.normal(size=(8, 8)) + rng.gumbel(size=rows.shape)
    labels = {
        "rare counts": rng.poisson(np.exp(0.6 * rows[:, 0].clip(-2, 2) - 2)).clip(0, 3),
        "ratings": np.digitize(scores[:, 0], np.quantile(scores[:, 0], [0.05, 0.1, 0.2, 0.5])) + 1,
        "noise": rng.integers(4, size=len(rows)),
        "classes": scores.argmax(axis=1),
        "rare classes": (scores + 5 * (np.arange(8) == 0)).argmax(axis=1),
    }[kind]
    [load] = matrix_loaders(resolve_config({}), rows + 2000)
    label_rows(batch := load(), labels.astype(np.float32), np.ones(len(rows), np.float32))
    assert are_unordered(sample.Sample.draw([(batch, len(batch))], seed), seed) == (
        "classes" in kind
    )


@pytest.mark.parametrize(
    "kind", ["counts", "times 100", "by class", "by 2.5", "survey", "ones", "days"]
)
def test_the_examples_of_a_row_are_counted_whatever_scales_its_importance(kind):
    rng = np.random.default_rng(0)
    drawn = np.c_[rng.zipf(1.3, 3000) % 5000 + 1, rng.random(3000) < 0.3]
    rows, counts = np.unique(drawn, axis=0, return_counts=True)
    if kind == "days":
        rows, counts = np.tile(rows, (2, 1)), np.tile(counts, 2)
    weights = {
        "times 100": 100 * counts,
        "by class": counts * (1 + 4 * rows[:, 1]),
        "by 2.5": counts * (1 + 1.5 * rows[:, 1]),
        "survey": rng.integers(1000, 9000, len(rows)),
        "ones": 1 + 4 * rows[:, 1],
    }.get(kind, counts)
    [load] = matrix_loaders(resolve_config({}), rows[:, :1].astype(float))
    label_rows(batch := load(), rows[:, 1].astype(np.float32), weights.astype(np.float32))
    found = Repeats(sample.Sample.draw([(batch, len(batch))], 0)).counts()
    assert found is None if kind in ("survey", "ones", "days") else (found == counts).all()
