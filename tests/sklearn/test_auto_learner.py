import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

from tests.support import assert_same_predictions, vwlite
from vwlite.sklearn import VWClassifier, VWRegressor


def test_a_matrix_gets_curves_and_crosses():
    X, y = make_friedman1(3000, noise=0.5, random_state=0)
    X, y = X * 1000, y * 1000
    assert LinearRegression().fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) < 0.8
    model = VWRegressor("auto").fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) > 0.95
    assert (pickle.loads(pickle.dumps(model)).predict(X) == model.predict(X)).all()


def test_sorted_classes_on_unscaled_numbers():
    assert cross_val_score(VWClassifier("auto"), *load_wine(return_X_y=True), cv=3).mean() > 0.9


@pytest.mark.parametrize("classes", [2, 3])
def test_a_frame_gives_a_model_for_the_command(classes):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 600), "D")
    X = pd.DataFrame({"id": range(600), "day": days, "size": rng.normal(size=600)})
    y = pd.Series(np.array(list("abc"))[days.weekday % classes], name="y")
    model = VWClassifier("auto").fit(X, y)
    assert model.score(X, y) == 1
    model.save("m")
    X.to_csv("d.csv", index=False)
    vwlite("d.csv -t -i m -p p" + " --probabilities" * (classes > 2))
    assert_same_predictions("p", model.predict_proba(X)[:, int(classes == 2) :])
    assert model.partial_fit(X, y).score(X, y) == 1


def test_copies_of_rows_are_named():
    X, y = make_friedman1(200, random_state=0)
    with pytest.warns(UserWarning, match="50% of the rows repeat another.*use class_weight"):
        VWRegressor("auto").fit(np.tile(X, (2, 1)), np.tile(y, 2))


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"standardize_label": True}, "--standardize_label"),
        ({"piecewise": ["a", "b"]}, "--piecewise a,b"),
        ({"piecewise": "all", "find_crosses": True}, "--piecewise all --find_crosses"),
    ],
)
def test_each_choice_from_the_data_is_the_commands(options, flags):
    X, y = make_friedman1(1000, n_features=5, random_state=0)
    X = pd.DataFrame(X.round(3), columns=list("abcde"))
    X = X.assign(a=X["a"].where(X.index % 9 > 0))
    X.assign(y=y).to_csv("d.csv", index=False)
    vwlite(f"d.csv --label y {flags} -f m")
    vwlite("d.csv -t -i m -p p")
    chosen = VWRegressor(options=options).fit(X, y).predict(X)
    assert_same_predictions("p", chosen[:, None])
    assert abs(chosen - VWRegressor().fit(X, y).predict(X)).max() > 0.5


def test_a_choice_from_the_data_needs_a_fit_first():
    X, y = make_friedman1(300, random_state=0)
    model = VWRegressor(options={"standardize_label": True})
    with pytest.raises(ValueError, match=r"options=.'standardize_label': True. needs all the rows"):
        model.partial_fit(X, y)
    before = model.fit(X, y).score(X, y)
    assert model.partial_fit(X, y).score(X, y) > before


def test_an_option_of_none_is_not_given():
    X, y = pd.DataFrame({"word": ["None", "Some"] * 5}), [1.0, 2.0] * 5
    options = dict.fromkeys(["piecewise", "standardize_label", "missing"])
    found, plain = (VWRegressor(options=each).fit(X, y).predict(X) for each in (options, None))
    assert found.tolist() == plain.tolist()
