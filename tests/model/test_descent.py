"""The solver of --coord_descent, against XGBoost, scikit-learn and worked examples."""

import json

import numpy as np
import pytest
import xgboost
from sklearn.linear_model import ElasticNet, LogisticRegression

from tests.descent import DESCENT, Problem, by_round, problem, solution, solve
from tests.models import same_files, weights
from tests.support import real_data, vwlite, write
from vwlite.options.config import SELECTORS

LOGISTIC = "--loss_function logistic"


def gblinear(data, loss, classes, l1, l2, rounds, **parameters):
    if loss == "logistic":
        labels = data.y[:, None] == np.arange(1, classes + 1)
        parameters |= {"objective": "binary:logistic", "base_score": 0.5, "alpha": l1, "lambda": l2}
    else:  # its squared loss is half of VW's
        labels = data.y
        parameters |= {"base_score": 0, "alpha": l1 / 2, "lambda": l2 / 2}
    parameters |= {"booster": "gblinear", "updater": "coord_descent", "nthread": 1}
    rows = xgboost.DMatrix(data.X, labels, weight=data.importances, missing=0, nthread=1)
    model = json.loads(xgboost.train(parameters, rows, rounds).save_raw("json"))
    return np.reshape(model["learner"]["gradient_booster"]["model"]["weights"], (-1, classes))


@pytest.mark.parametrize("rate", [0.5, 1])
@pytest.mark.parametrize(("selector", "top_k"), [("cyclic", 0), ("greedy", 5), ("thrifty", 5)])
@pytest.mark.parametrize(("loss", "classes"), [("squared", 1), ("logistic", 1), ("logistic", 3)])
def test_rounds_give_xgboosts_weights(loss, classes, selector, top_k, rate):
    data = problem(loss if classes == 1 else classes)
    flags = f"{DESCENT} --loss_function {loss} --l1 0.01 --l2 0.02 -l {rate} --cd_tol 0"
    flags += f" --feature_selector {selector} --selector_top_k {top_k}"
    flags += f" --oaa {classes}" * (classes > 1)
    for rounds in (1, 10):
        vwlite(f"{flags} --cd_rounds {rounds} -d {data.write()} -f m")
        expected = gblinear(
            data,
            loss,
            classes,
            0.01,
            0.02,
            rounds,
            eta=rate,
            feature_selector=selector,
            top_k=top_k,
        )
        np.testing.assert_allclose(solution("m", 12, classes), expected, rtol=0, atol=1e-5)


def optimum(data, loss, l1, l2, has_bias):
    common = {"l1_ratio": l1 / (l1 + l2), "fit_intercept": has_bias, "tol": 1e-10}
    if loss == "squared":
        model = ElasticNet((l1 + l2) / 2, **common)
    else:
        strength = (l1 + l2) * data.importances.sum()
        if LogisticRegression().get_params().get("penalty") == "l2":  # before scikit-learn 1.8
            common["penalty"] = "elasticnet"
        model = LogisticRegression(
            C=1 / strength, solver="saga", max_iter=10_000, random_state=0, **common
        )
    model.fit(data.X, data.y, sample_weight=data.importances)
    return np.append(model.coef_, model.intercept_)


@pytest.mark.parametrize(("l1", "l2", "has_bias"), [(0.03, 0.02, True), (0.05, 0, False)])
@pytest.mark.parametrize("loss", ["squared", "logistic"])
def test_every_selector_reaches_scikit_learns_optimum(loss, l1, l2, has_bias):
    data = problem(loss)
    expected = optimum(data, loss, l1, l2, has_bias)
    flags = f"{DESCENT} --loss_function {loss} --l1 {l1} --l2 {l2}" + " --noconstant" * (
        not has_bias
    )
    for selector in SELECTORS:
        tight = f"--feature_selector {selector} --cd_tol 1e-9 --cd_rounds 500"
        assert "converged after" in vwlite(f"{flags} {tight} -d {data.write()} -f m").stderr
        found = solution("m", 12)[:, 0]
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)
        assert np.array_equal(found == 0, expected == 0)


def test_a_column_of_large_values_does_not_end_the_rounds_early():
    rng = np.random.default_rng(0)
    price, a = rng.lognormal(12, 0.5, 500).round(), rng.normal(size=500).round(3)
    b = (a + 0.3 * rng.normal(size=500)).round(3)
    rows = zip(3 * a - 3 * b + price / 1e5, price, a, b, strict=True)
    text = "".join("{} | 0:{} 1:{} 2:{}\n".format(*row) for row in rows)
    assert solve("--l2 0", text, width=3) == pytest.approx([1e-5, 3, -3, 0], abs=1e-3)


def test_columns_that_nearly_repeat_the_constant_converge():
    rng = np.random.default_rng(0)
    X = 1 + rng.integers(-8, 9, (300, 4)) / 1024
    y = np.round(64 * (X @ [64, -32, 16, 0] - 48 + rng.normal(size=300) / 8)) / 64
    data = Problem(X, y, np.ones(300))
    assert "converged after" in vwlite(f"{DESCENT} --l2 0 -d {data.write()} -f m").stderr
    expected = np.linalg.lstsq(np.column_stack([X, np.ones(300)]), y)[0]
    np.testing.assert_allclose(solution("m", 4)[:, 0], expected, atol=1e-2)


def test_the_manuals_example():
    flags = f"--l1 {1 / 3} --l2 {1 / 3} -l 1 --feature_selector cyclic --cd_rounds 1"
    found = solve(flags, "1 | 0:1\n2 | 0:1 1:1\n3 | 1:2\n", width=2)
    assert found == pytest.approx([-0.2, 0.309091, 2], abs=1e-6)


def test_the_objective_shown_is_the_models_and_never_rises():
    data = problem()
    shown = by_round(vwlite(f"{DESCENT} {LOGISTIC} --l1 0.01 --l2 0.1 -d {data.write()} -f m"))
    *w, bias = solution("m", 12)[:, 0]
    loss = np.average(np.logaddexp(0, -data.y * (data.X @ w + bias)), weights=data.importances)
    assert shown[-1] == pytest.approx(loss + 0.01 * np.abs(w).sum() + 0.05 * np.dot(w, w), abs=1e-7)
    assert len(shown) > 2
    assert shown == sorted(shown, reverse=True)


def test_scaling_every_importance_changes_nothing():
    data = problem()
    scaled = data._replace(importances=data.importances * 64)
    found = [solve(f"{LOGISTIC} --l1 0.01", "".join(each.lines()), 12) for each in (data, scaled)]
    assert np.array_equal(*found)


def test_values_that_share_a_slot_add_up_before_they_are_squared():
    flags = "--feature_selector cyclic --cd_rounds 2"
    apart = solve(flags, f"1 | 0:1 0:2 {2**10}:1\n3 | 0:1 1:1 0:-1\n", width=2)
    assert np.array_equal(apart, solve(flags, "1 | 0:4\n3 | 1:1\n", width=2))


def test_crosses_are_columns_like_any_other():
    write("d", "".join(f"{a * b} |a x{a} |b y{b}\n" for a in (-1, 1) for b in (-1, 1)))
    assert vwlite(f"{DESCENT} -d d").loss == pytest.approx(1, abs=1e-3)
    assert vwlite(f"{DESCENT} -d d -q ab").loss == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("selector", ["shuffle", "random", "active", "centred"])
def test_random_choices_follow_the_seed_and_not_the_threads(selector):
    flags = f"{DESCENT} --oaa 5 --feature_selector {selector} --cd_rounds 2 -d {problem(5).write()}"
    vwlite(f"{flags} --threads 1 -f one")
    vwlite(f"{flags} --threads 4 -f four")
    vwlite(f"{flags} --random_seed 1 -f other")
    assert same_files("one", "four")
    assert not np.array_equal(weights("one"), weights("other"))


# The next four are defects of XGBoost 3.2's solver.


@pytest.mark.parametrize("selector", ["greedy", "thrifty"])
def test_a_lone_feature_is_picked(selector):
    flags = f"--feature_selector {selector} --l2 0 --noconstant -l 1"
    assert solve(flags, "2 | 0:1\n-2 | 0:-1\n")[0] == 2


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_column_of_small_values_is_not_frozen(selector):
    found = solve(f"--feature_selector {selector} --l2 0", "1 | 0:0.001\n-1 | 0:-0.001\n")
    assert found[0] == pytest.approx(1000, abs=0.01)


def test_a_dropped_weight_reaches_zero_at_a_rate_below_one():
    text = "".join(problem().lines())
    before = solve(f"{LOGISTIC} --feature_selector cyclic -l 0.5", text, 12)
    vwlite("-i m -d d --l1 0.05 --cd_tol 0 --cd_rounds 60 -f m")
    dropped = optimum(problem(), "logistic", 0.05, 1e-4, has_bias=True) == 0
    assert dropped.any()
    assert before.all()
    assert np.array_equal(solution("m", 12)[:, 0] == 0, dropped)


@pytest.mark.parametrize("selector", ["cyclic", "active", "centred"])
def test_a_step_that_overshoots_is_shortened(selector):
    flags = f"{LOGISTIC} --feature_selector {selector} -l 1"
    assert solve(flags, "1 1 3 |\n-1 1 3 |\n", width=0) == pytest.approx([-3], abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_extreme_numbers_leave_the_model_finite(seed):
    rng = np.random.default_rng(seed)
    loss = ["squared", "logistic"][seed % 2]
    X, y, importances = problem(loss, rows=60, width=5, seed=seed)
    X *= 10.0 ** (rng.integers(-37, 38, X.shape) * (rng.random(X.shape) < 0.2))
    path = Problem(X, y, importances * 10.0 ** rng.integers(-9, 9, len(y))).write()
    flags = f"{DESCENT} --loss_function {loss} --l2 {seed // 4} --skip_bad_lines"
    result = vwlite(f"{flags} -d {path} -f m")
    assert np.isfinite(weights("m")).all()
    assert (shown := by_round(result)) == sorted(shown, reverse=True)


def test_a_weight_beyond_float32_is_an_error():
    result = vwlite(f"{DESCENT} --l2 0 --noconstant -d {write('d', '1e10 | a:1e-35')}", status=1)
    assert "overflows float32" in result.stderr


@pytest.mark.parametrize(("flags", "rounds"), [("", 5), ("--feature_selector active", 6)])
def test_quality_on_real_news(flags, rounds):
    data = real_data("rcv1_small.dat.gz")
    trained = vwlite(f"--coord_descent {LOGISTIC} {flags} -d {data} -f m")
    assert f"converged after {rounds} rounds" in trained.stderr
    tested = vwlite(f"-t -i m -d {real_data('rcv1_small_test.dat.gz')}")
    assert (round(tested.loss, 3), tested.figure("accuracy")) == (0.320, 0.878)
