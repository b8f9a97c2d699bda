import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.support import assert_same_predictions, numbers, vwlite
from vwlite import DataError, ModelError, UsageError
from vwlite.model.model import Model
from vwlite.registry.rules import RULES
from vwlite.sklearn import VWClassifier, VWRegressor

STREAMING = [name for name, rule in RULES.items() if rule.is_online]
ORDER_MATTERS = "an online learner takes a weight of 2 in one step, and a repeated row in two"
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": ORDER_MATTERS,
    "check_sample_weight_equivalence_on_sparse_data": ORDER_MATTERS,
}


@parametrize_with_checks(
    [VWClassifier(bit_precision=12), VWRegressor(bit_precision=12)],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def matrix(classes=2, rows=300):
    rng = np.random.default_rng(0)
    X = rng.integers(-4, 5, (rows, 6)) / 2
    scores = X @ rng.normal(size=(6, classes))
    return X, scores.argmax(1) if classes > 1 else scores[:, 0]


def frame(classes=2, rows=300):
    X, y = matrix(classes, rows)
    columns = {
        "Price": np.where(X[:, 5] == 2, np.nan, X[:, 0]),
        "home city": [f"town {value}" if value else None for value in X[:, 1]],
        "code": [f"{value * 2:02.0f}" for value in X[:, 2]],
        "member": X[:, 3] > 0,
        "floor": np.where(X[:, 4] == 0, np.nan, X[:, 4] * 2),
        "note": ["Good, cheap" if value > 0 else "Très cher" for value in X[:, 5]],
    }
    words = np.array(["pear", "apple", "fig"])
    return pd.DataFrame(columns), pd.Series(words[y] if classes > 1 else y, name="Fruit")


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", RULES)
def test_every_learner_learns_pickles_and_shows_its_weights(learner, classes):
    X, y = matrix(classes)
    model = VWClassifier(learner, loss_function="logistic", bit_precision=12).fit(X, y)
    assert model.score(X, y) > 0.8
    scores = model.decision_function(X)
    linear = np.squeeze(X @ model.coef_.T + model.intercept_).clip(-50, 50)
    np.testing.assert_allclose(scores, linear, atol=1e-4)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).decision_function(X), scores)
    assert np.array_equal(clone(model).fit(sparse.csc_array(X), y).decision_function(X), scores)


@pytest.mark.parametrize("make", [matrix, frame])
@pytest.mark.parametrize("learner", STREAMING)
def test_partial_fit_in_any_chunks_is_one_pass(learner, make):
    X, y = make(classes=3)
    weights = np.random.default_rng(1).random(len(y))
    whole = VWClassifier(learner, bit_precision=12).fit(X, y, sample_weight=weights)
    chunked = clone(whole)
    for start, stop in [(0, 1), (1, 8), (8, 200), (200, 300)]:
        chunked.partial_fit(X[start:stop], y[start:stop], np.unique(y), weights[start:stop])
        chunked.predict(X[:3])
        chunked = pickle.loads(pickle.dumps(chunked))
    assert np.array_equal(chunked.decision_function(X), whole.decision_function(X))


def test_passes_approach_least_squares():
    X, y = matrix(classes=1)
    model = VWRegressor(passes=20).fit(X, y + 3)
    np.testing.assert_allclose(model.coef_, LinearRegression().fit(X, y).coef_, atol=0.01)
    assert model.intercept_ == pytest.approx(3, abs=0.01)


def test_a_matrix_is_its_libsvm_file():
    X, y = matrix(rows=30_000)
    dump_svmlight_file(X, y, "a.libsvm")
    vwlite("-d a.libsvm --ftrl --loss_function logistic -f m")
    vwlite("-t -i m -d a.libsvm --link logistic -p out")
    model = VWClassifier("ftrl").fit(sparse.csr_array(X), y)
    assert_same_predictions(model.predict_proba(X)[:, 1:], "out")
    loaded = VWClassifier.load("m", classes=[0, 1])
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert np.array_equal(loaded.predict(X), model.predict(X))


@pytest.mark.parametrize("classes", [2, 3])
def test_the_command_scores_a_model_from_python(classes):
    X, y = frame(classes)
    model = VWClassifier(text="note", categorical=["floor"], cross="Price,home city").fit(X, y)
    model.save("m")
    X.assign(fruit=y).iloc[:, ::-1].to_csv("a.csv")
    result = vwlite("-t -i m -d a.csv -p words" + " --binary" * (classes == 2))
    assert Path("words").read_text().split() == model.predict(X).tolist()
    assert result.loss == pytest.approx(1 - model.score(X, y), abs=1e-6)
    vwlite("-t -i m -d a.csv -p out" + " --scores" * (classes > 2))
    assert_same_predictions(model.decision_function(X).reshape(len(X), -1), "out")


@pytest.mark.parametrize("flags", ["--binary --positive apple", "--oaa 2", "--oaa 5"])
def test_python_scores_a_model_from_the_command(flags):
    X, y = frame(classes=3 if "5" in flags else 2)
    X.assign(fruit=y).to_csv("a.csv", index=False)
    vwlite(f"-d a.csv --label fruit --text note --categorical code,floor {flags} -f m")
    vwlite("-t -i m -d a.csv -p words")
    model = VWClassifier.load("m")
    assert model.classes_.tolist() == sorted(set(y))
    assert model.predict(X).tolist() == Path("words").read_text().split()
    assert (model.predict(X[X.columns[::-1]]) == y).mean() > 0.7


def test_regression_goes_both_ways():
    X, y = frame(classes=1)
    X.assign(fruit=y).to_csv("a.csv", index=False)
    vwlite("-d a.csv --label fruit --categorical code --coin -f m")
    vwlite("-t -i m -d a.csv -p out")
    fitted = VWRegressor("coin").fit(X, y)
    assert np.array_equal(VWRegressor.load("m").predict(X), fitted.predict(X))
    assert_same_predictions(fitted.predict(X)[:, None], numbers("out"))
    assert np.isnan(fitted.coef_).tolist() == [False, True, True, False, False, True]


def test_poisson_regression_predicts_counts():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 1))
    model = VWRegressor(loss_function="poisson").fit(X, rng.poisson(20 * np.exp(X[:, 0] / 2)))
    assert model.predict([[0], [1]]) == pytest.approx([20, 33], rel=0.1)


def test_a_model_of_the_other_kind_is_refused():
    X, y = frame(classes=1)
    VWRegressor().fit(X, y).save("m")
    with pytest.raises(ModelError, match="load it with VWRegressor"):
        VWClassifier.load("m")
    with pytest.raises(UsageError, match="pegasos classifies"):
        VWRegressor("pegasos").fit(X, y)


def test_pandas_polars_and_arrow_agree():
    X, y = frame()
    expected = VWClassifier().fit(X, y).decision_function(X)
    arrow = pa.Table.from_pandas(X)
    chunked = pa.concat_tables([arrow.slice(0, 7), arrow.slice(7)])
    for table in (pl.from_arrow(arrow), chunked, X.astype({"home city": "category"})):
        assert np.array_equal(VWClassifier().fit(table, y).decision_function(table), expected)


def test_in_a_pipeline_and_a_grid_search():
    X, y = matrix()
    pipeline = make_pipeline(StandardScaler(), VWClassifier("ftrl"))
    search = GridSearchCV(pipeline, {"vwclassifier__l1": [1e6, 0]}, cv=2).fit(X, y)
    assert search.best_params_ == {"vwclassifier__l1": 0}
    search = GridSearchCV(VWClassifier(), {"drop": ["all", None]}, cv=2).fit(*frame())
    assert search.best_params_ == {"drop": None}


def test_says_what_is_amiss():
    X, y = frame()
    with pytest.raises(DataError, match="no column price"):
        VWClassifier().fit(X, y).predict(X.drop(columns="Price"))
    with pytest.raises(DataError, match=r"row 0: '.*' in the column note is not a number"):
        VWClassifier(numeric="note").fit(X, y)
    with pytest.raises(DataError, match="X has no columns"):
        VWClassifier().fit(X, y).predict(X[[]])
    with pytest.raises(DataError, match="row 1: the number is infinite"):
        VWRegressor().fit([[1], [np.inf]], [1, 2])
    with pytest.raises(UsageError, match="must be a data frame"):
        VWClassifier(text="1").fit(*matrix())
    with pytest.raises(UsageError, match="predictions does not work"):
        VWClassifier(options={"predictions": "out"}).fit(X, y)
    with pytest.raises(DataError, match="'pear', which is not among the classes"):
        VWClassifier().partial_fit(X, y, classes=["apple", "fig"])


@pytest.mark.parametrize(
    "classes",
    [
        *([0, 1], [-1, 1], [0.0, 1.0], [-1.0, 1.0], [False, True], ["0", "1"], [2, 10], [0, 1, 2]),
        *([-5.0, 3.0, 1e12], ["No", "TRUE"], ["", "NA"], [" a", "a", "b\nc"], ["True", "true"]),
    ],
    ids=repr,
)
def test_a_saved_classifier_remembers_its_classes(classes):
    X, places = matrix(len(classes))
    y = np.array(classes)[places]
    model = VWClassifier(bit_precision=12).fit(X, y)
    model.save("m")
    VWClassifier.load("m").save("again")
    loaded = VWClassifier.load("again")
    assert repr(loaded.classes_.tolist()) == repr(classes)
    assert np.array_equal(loaded.predict(X), model.predict(X))
    assert np.array_equal(clone(loaded).fit(X, y).predict(X), model.predict(X))
    assert loaded.partial_fit(X, y).score(X, y) > 0.8


def test_the_command_takes_0_and_1_for_such_a_classifier():
    X, y = matrix()
    dump_svmlight_file(X, y, "a.libsvm")
    model = VWClassifier().fit(X, y)
    model.save("m")
    assert vwlite("-t -i m -d a.libsvm --binary").loss == pytest.approx(
        1 - model.score(X, y), abs=1e-6
    )
    vwlite("-i m -d a.libsvm -f more")
    assert VWClassifier.load("more").classes_.tolist() == [0, 1]
    VWClassifier.load("m", classes=["no", "yes"]).save("named")
    assert VWClassifier.load("named").classes_.tolist() == ["no", "yes"]


def test_partial_fit_names_a_new_column():
    X, y = frame(classes=1)
    with pytest.warns(UserWarning, match="X has the new column extra"):
        VWRegressor().fit(X, y).partial_fit(X.assign(extra=1), y)


def test_a_class_may_have_the_name_of_a_missing_value():
    table = pd.DataFrame({"east": [0, 1] * 50, "region": ["NA", "EU"] * 50})
    VWClassifier().fit(table[["east"]], table.region).save("m")
    table.to_csv("a.csv", index=False)
    assert vwlite("-t -i m -d a.csv").figure("weighted label sum") == 0


def test_a_loaded_poisson_model_predicts_as_its_clone_would():
    table = pd.DataFrame({"size": [0.0, 1.0] * 200, "y": [2, 9] * 200})
    table.to_csv("a.csv", index=False)
    vwlite("-d a.csv --label y --loss_function poisson -f m")
    loaded, X = VWRegressor.load("m"), table[["size"]]
    assert_same_predictions(clone(loaded).fit(X, table.y).predict(X), loaded.predict(X))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("learner", STREAMING)
@pytest.mark.parametrize("option", [None, "l1", "l2"])
def test_predicting_between_partial_fits_is_exact_and_changes_nothing(learner, option):
    X, y = matrix()
    penalty = {option: 0.01} if option in RULES[learner].options else {}
    watched, plain = VWClassifier(learner, **penalty), VWClassifier(learner, **penalty)
    for rows in np.split(np.arange(len(y)), 3):
        plain.partial_fit(X[rows], y[rows], classes=[0, 1]).save("m")
        scores = watched.partial_fit(X[rows], y[rows], classes=[0, 1]).decision_function(X)
        assert np.array_equal(scores, VWClassifier.load("m").decision_function(X))


@pytest.mark.parametrize("learner", ["gradient", "ftrl", "coin", "pistol", "adagrad"])
def test_predicting_after_a_partial_fit_copies_no_model(learner, monkeypatch):
    X, y = matrix()
    monkeypatch.delattr(Model, "fixed")
    assert VWClassifier(learner).partial_fit(X, y, classes=[0, 1]).score(X, y) > 0.8
