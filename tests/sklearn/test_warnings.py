"""The estimators give the command's warnings, and name parameters in them."""

import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tests.support import vwlite
from vwlite.sklearn import VWClassifier, VWRegressor


def said(call, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call(*arguments)
    for each in caught:
        assert each.filename == __file__
        assert not re.search(r"(^| )--?[a-z]", str(each.message))
    return [str(each.message) for each in caught]


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(600, 3))


@pytest.mark.parametrize("learner", ["gradient", "ftrl", "coin", "coord_descent"])
def test_good_fits_are_silent(X, learner):
    for model, y in (VWRegressor(learner), X[:, 0]), (VWClassifier(learner), X[:, 0] > X[:, 1]):
        assert said(model.fit, X, y) == said(model.predict, X) == []


def test_a_poor_model(X):
    [warning] = said(VWRegressor().fit, X, 1e5 + 1e4 * X[:, 0])
    assert "loses to a constant" in warning
    assert "too far from 0 (options={'standardize_label': True}); try learner='auto'" in warning


def test_partial_fit_warns_once(X):
    model, y = VWRegressor(), 1e5 + 1e4 * X[:, 0]
    calls = [said(model.partial_fit, X[at : at + 10], y[at : at + 10]) for at in range(0, 600, 10)]
    [[warning]] = filter(None, calls)
    assert "loses to a constant" in warning


def test_sorted_rows(X):
    X = X[X.argmax(1).argsort()]
    [warning] = said(VWClassifier().fit, X, X.argmax(1))
    assert "use shuffle=True" in warning
    assert said(VWClassifier("coord_descent", l2=0.01).fit, X, X.argmax(1)) == []


def test_a_table_is_crowded_only_if_features_share_slots():
    X = sparse.random(2000, 1024, density=0.01, format="csr", random_state=0)
    y = np.ravel(X[:, :512].sum(1) > X[:, 512:].sum(1))
    assert said(VWClassifier(bit_precision=10).fit, X, y) == []
    assert "try bit_precision=" in said(VWClassifier(bit_precision=9).fit, X, y)[-1]


def test_clipping():
    days = np.arange(1.0, 101)[:, None]
    model = VWRegressor("coord_descent").fit(days, 2 * days[:, 0])
    [warning] = said(model.predict, [[300]])
    assert "options['max_prediction']" in warning
    model.set_params(options={"max_prediction": 1e9}).fit(days, 2 * days[:, 0])
    assert said(model.predict, [[300]]) == []


def test_warnings_about_options_and_rounds(X):
    assert said(VWRegressor("coin", l1=1).fit, X, X[:, 0]) == [
        "l1= does nothing for learner='coin'"
    ]
    model = VWClassifier("coord_descent", options={"cd_rounds": 1})
    assert "options['cd_rounds']" in said(model.fit, X, X[:, 0] > 0)[0]


@pytest.mark.parametrize("dtype", [object, "string", "string[pyarrow]"])
def test_numbers_held_as_strings(X, dtype):
    frame = pd.DataFrame({"a": pd.Series(X[:, 0].astype(str), dtype=dtype), "b": X[:, 1]})
    y = X[:, 1] > 0
    [warning] = said(VWClassifier().fit, frame, y)
    assert "give numeric='a' or categorical='a'" in warning
    for model in VWClassifier(numeric="a"), VWClassifier(categorical="a"):
        assert said(model.fit, frame, y) == []
    frame.assign(y=y).to_parquet("d.parquet")
    assert "give --numeric a" in vwlite("d.parquet --label y --quiet").stderr


def test_categories_that_are_meant_as_such(X):
    codes = pd.Series(np.arange(600) % 7)
    frame = pd.DataFrame({"x": X[:, 0], "kind": codes.astype(str).astype("category")})
    frame = frame.assign(user_id=codes.astype(str), zip=codes.map("{:05}".format), on=codes > 3)
    assert said(VWClassifier().fit, frame, X[:, 0] > 0) == []
    [warning] = said(VWClassifier().fit, frame.assign(user_id=codes), X[:, 0] > 0)
    assert "categorical='user_id'" in warning


@pytest.mark.parametrize("start", ["fit", "partial_fit", "load"])
@pytest.mark.parametrize("change", [{"ftrl_alpha": 1.0}, {"numeric": np.array(["a", "b"])}])
def test_a_parameter_that_partial_fit_passes_over_is_warned_of_once(X, start, change):
    X, y = pd.DataFrame(X, columns=[*"abc"]), X[:, 0] > 0
    model = VWClassifier("ftrl", ftrl_alpha=0.5, numeric=X.columns, class_weight={True: 2})
    model.partial_fit(X, y, [False, True]) if start == "partial_fit" else model.fit(X, y)
    model.save("m")
    model = VWClassifier.load("m") if start == "load" else pickle.loads(pickle.dumps(model))
    assert not said(model.set_params(passes=3).partial_fit, X, y)
    [warning] = said(model.set_params(**change).partial_fit, X, y)
    assert f"the new {next(iter(change))} does nothing" in warning
    assert not said(model.partial_fit, X, y)
