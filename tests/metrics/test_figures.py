"""The metrics, against scikit-learn's on the predictions that -p writes."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as reference

from tests.support import numbers, random_lines, vwlite, write

LOGISTIC = "--loss_function logistic"


def run(lines, flags):
    """The metrics file, and each labelled row's position, label, weight and predictions."""
    write("d.vw", "".join(lines))
    result = vwlite(f"d.vw {flags} -p p --metrics_file m.json")
    heads = [[w for w in line.partition("|")[0].split() if w[0] != "'"] for line in lines]
    rows = np.array([at for at, head in enumerate(heads) if head])
    labels, weights = np.array([[*map(float, heads[at]), 1][:2] for at in rows]).T
    found = json.loads(Path("m.json").read_text()) | {"stderr": result.stderr}
    return found, rows, labels, weights, numbers("p")


def near(value, tolerance=1e-5):
    return pytest.approx(value, abs=tolerance, rel=1e-5)


@pytest.mark.parametrize("learner", ["", "--ftrl", "--coin"])
def test_binary(learner):
    found, rows, labels, weights, shown = run(random_lines(3000), f"{LOGISTIC} {learner}")
    scores, truth, weighted = shown[rows, 0], labels > 0, {"sample_weight": weights}
    chances, share = 1 / (1 + np.exp(-scores)), np.average(truth, weights=weights)
    assert found["auc"] == near(reference.roc_auc_score(truth, scores, **weighted))
    assert found["log_loss"] == near(reference.log_loss(truth, chances, **weighted))
    assert found["accuracy"] == near(reference.accuracy_score(truth, scores > 0, **weighted))
    assert found["calibration"] == near(np.average(chances, weights=weights) / share)
    gaps = np.bincount(np.minimum(chances * 10, 9).astype(int), weights * (chances - truth))
    assert found["calibration_error"] == near(abs(gaps).sum() / weights.sum())
    constant = reference.log_loss(truth, np.full(len(truth), share), **weighted)
    assert found["best_constant"]["log_loss"] == near(constant)
    assert found["best_constant"]["average_loss"] == near(constant)
    assert f"AUC = {found['auc']:.6f} (constant: 0.500000)" in found["stderr"]


@pytest.mark.parametrize(
    ("centre", "spread", "rate"), [(0, 3, 0.5), (-4, 0.001, 0.3), (0, 1e-9, 0.5), (0, 1, 0.001)]
)
def test_auc_with_more_scores_than_bins(centre, spread, rate):
    rng = np.random.default_rng(0)
    truth = rng.random(60_000) < rate
    scores = np.float32(centre + spread * (rng.normal(size=len(truth)) + truth))
    scores[::7], scores[::1001] = scores[1], 40  # ties and outliers
    lines = [f"{2 * y - 1} 1 {score!s} |\n" for y, score in zip(truth, scores, strict=True)]
    write("d.vw", "".join(lines))  # a blank model predicts each row's base
    vwlite(f"d.vw -t {LOGISTIC} --min_prediction -50 --max_prediction 50 --metrics_file m.json")
    found = json.loads(Path("m.json").read_text())
    assert found["auc"] == near(reference.roc_auc_score(truth, scores), 1e-4)
    assert found["log_loss"] == near(np.logaddexp(0, (1 - 2 * truth) * np.float64(scores)).mean())


def test_labels_0_and_1_under_squared_loss_are_two_classes():
    lines = ["0" + line[2:] if line[:2] == "-1" else line for line in random_lines(1000)]
    found, rows, labels, weights, shown = run(lines, "")
    scores, weighted = shown[rows, 0], {"sample_weight": weights}
    assert found["auc"] == near(reference.roc_auc_score(labels, scores, **weighted))
    assert found["accuracy"] == near(reference.accuracy_score(labels, scores > 0.5, **weighted))
    assert found["rmse"] == near(reference.root_mean_squared_error(labels, scores, **weighted))


@pytest.mark.parametrize(
    ("kind", "flags"), [("real", ""), ("counts", "--loss_function poisson --link poisson")]
)
def test_regression(kind, flags):
    found, rows, labels, weights, shown = run(random_lines(2000, kind), flags)
    pair, weighted = (labels, shown[rows, 0]), {"sample_weight": weights}
    assert found["rmse"] == near(reference.root_mean_squared_error(*pair, **weighted))
    assert found["mae"] == near(reference.mean_absolute_error(*pair, **weighted))
    assert found["r2"] == near(reference.r2_score(*pair, **weighted))
    least = min(np.average(abs(labels - each), weights=weights) for each in set(labels))
    assert found["best_constant"]["mae"] == near(least)
    assert "auc" not in found


@pytest.mark.parametrize("form", ["--probabilities", "--scores --link logistic"])
def test_classes(form):
    found, rows, labels, weights, shown = run(random_lines(2000, 5), f"--oaa 5 {LOGISTIC} {form}")
    chances = shown[rows] / shown[rows].sum(axis=1, keepdims=True)
    pair, weighted = (labels, chances.argmax(axis=1) + 1), {"sample_weight": weights}
    assert found["accuracy"] == near(reference.accuracy_score(*pair, **weighted))
    assert found["macro_f1"] == near(reference.f1_score(*pair, average="macro", **weighted))
    assert found["log_loss"] == near(reference.log_loss(labels, chances, **weighted))


def test_with_holdout_they_describe_the_best_pass():
    flags = f"{LOGISTIC} --passes 9 -q :: -l 2"
    found, _, labels, _, shown = run(random_lines(600, extras=False), flags)
    assert found["best_pass"] < found["passes"]
    scores = shown.reshape(-1, 600)[found["best_pass"] - 1, 9::10]
    assert (found["examples"], found["measured_examples"]) == (540, 60)
    assert found["auc"] == near(reference.roc_auc_score(labels[9::10], scores))
    assert found["log_loss"] == near(found["average_loss"])


def test_validation_is_measured_as_a_test_would_be():
    write("v.vw", "".join(random_lines(300, seed=1)))
    found, *_ = run(random_lines(600), f"{LOGISTIC} --validation v.vw -f model")
    assert found["auc"] == near(run(random_lines(300, seed=1), "-t -i model")[0]["auc"])


def test_the_file_may_not_replace_the_input():
    write("d.vw", "1 | a\n")
    assert "would overwrite" in vwlite("d.vw --metrics_file d.vw", status=2).stderr


@pytest.mark.parametrize(("labels", "flags"), [(5, "--oaa 5"), ("binary", "--binary")])
def test_precision_and_recall_by_class(labels, flags):
    lines = random_lines(400, labels, extras=False)
    vwlite(f"{write('d', ''.join(lines))} {flags} -p p --metrics_file m.json")
    truth, predicted = [int(line.split()[0]) for line in lines], numbers("p")[:, 0]
    expected = np.transpose(reference.precision_recall_fscore_support(truth, predicted))
    found = json.loads(Path("m.json").read_text())["classes"]
    assert [each.pop("name") for each in found] == list(map(str, sorted(set(truth))))
    assert np.array([list(each.values()) for each in found]) == pytest.approx(expected)


def test_coverage_is_the_share_of_labels_up_to_the_prediction():
    lines = random_lines(400, "real", extras=False)
    result = vwlite(
        f"{write('d', ''.join(lines))} --loss_function quantile --quantile_tau 0.8 -p p"
    )
    labels = np.array([float(line.split()[0]) for line in lines])
    assert result.figure("coverage") == pytest.approx(np.mean(labels <= numbers("p")[:, 0]))


@pytest.mark.parametrize("tau", [0.1, 0.5, 0.9])
def test_the_constants_coverage_takes_in_the_labels_that_equal_it(tau):
    counts = np.random.default_rng(0).poisson(0.5, 400)
    flags = f"--loss_function quantile --quantile_tau {tau} --report r.html"
    found, *_ = run([f"{count} | a\n" for count in counts], flags)
    expected = np.mean(counts <= np.quantile(counts, tau, method="inverted_cdf"))
    assert found["best_constant"]["coverage"] == near(expected)
    said = Path("r.html").read_text()
    assert f"the aim is {tau:.1%}" in said
    assert ("so many are equal" in said) == (expected > tau + 0.02)


@pytest.mark.parametrize(
    ("flags", "is_weighted"),
    [
        ("", True),
        ("--auto", True),
        ("--auto --passes 3", True),
        ("--passes 3", False),
        ("--passes 3 --weigh_holdout", True),
        ("--passes 3 --weigh_holdout --sweep l2=0,0.01", True),
        ("--coord_descent --holdout_period 5 --weigh_holdout", True),
        ("--validation d.vw", False),
        ("--auto --validation d.vw", False),
        ("--validation d.vw --weigh_holdout", True),
    ],
)
def test_class_weights_in_the_metrics_are_importances_and_are_declared(flags, is_weighted):
    lines, flags = random_lines(600, extras=False), f"{LOGISTIC} {flags} --metrics_file m.json"
    write("d.vw", "".join(lines))
    said = vwlite(f"d.vw {flags} --classweight 1:4").stderr
    found = json.loads(Path("m.json").read_text())
    assert ("weighted by --classweight" in said) == is_weighted
    assert (found["measured_weight"] > found["measured_examples"]) == is_weighted
    if is_weighted:
        write("d.vw", "".join(re.sub("^1 ", "1 4 ", line) for line in lines))
        assert vwlite(f"d.vw {flags}").loss == near(found["average_loss"])


def test_a_sweep_that_judges_without_its_class_weights_is_warned_of():
    run = f"{write('d.vw', ''.join(random_lines(200)))} --classweight 1:4 --sweep l2=0,0.01"
    assert "give --weigh_holdout" in vwlite(f"{run} --passes 2").stderr
    for flags in "", "--passes 2 --weigh_holdout", "--validation d.vw":
        assert "give --weigh_holdout" not in vwlite(f"{run} {flags}").stderr


def test_the_best_constant_for_large_counts_is_their_mean():
    counts = 5000 + 40 * (np.arange(200) % 9)
    found, *_ = run([f"{count} | a\n" for count in counts], "--loss_function poisson")
    expected = reference.mean_poisson_deviance(counts, np.full(200, counts.mean()))
    assert found["best_constant"]["average_loss"] == pytest.approx(expected, rel=1e-2)


@pytest.mark.parametrize("unit", [1e-7, 1e-5, 1e-2])
def test_the_terminal_shows_the_digits_of_a_small_error(unit):
    labels = np.random.default_rng(0).normal(size=200) * unit
    write("d", "".join(f"{each} | a\n" for each in labels))
    shown = re.search(r"RMSE = \S+ \(constant: (\S+)\)", vwlite("-d d").stderr)[1]
    assert float(shown) == pytest.approx(labels.std(), rel=1e-3)
