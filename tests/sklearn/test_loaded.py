"""An estimator that has loaded a model of the command agrees with the command, and with itself."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tests.support import ROOT, numbers, vwlite
from vwlite import DataError
from vwlite.sklearn import VWClassifier, VWRegressor

VISITS = pd.read_csv(ROOT / "data" / "visits.csv").drop(columns="id")
X = VISITS.drop(columns="clicked").assign(size=np.linspace(0, 1, len(VISITS)))


def train(words, flags):
    X.assign(y=np.where(VISITS.clicked == "no", *words)).to_csv("d.csv", index=False)
    vwlite(f"d.csv --label y --loss_function logistic {flags} -f m")
    return VWClassifier.load("m")


@pytest.mark.parametrize("words", [["a", "b"], ["b", "a"]])
@pytest.mark.parametrize("flags", ["--oaa 2", "--oaa 5", "--oaa 2 --multinomial --ftrl"])
def test_two_of_several_classes_have_the_probabilities_of_the_command(words, flags):
    model = train(words, flags)
    vwlite("d.csv -t -i m --top_classes 1 --predictions_table p.csv")
    best = pd.read_csv("p.csv")
    expected = np.where(best.class_1 == "b", best.probability_1, 1 - best.probability_1)
    assert model.predict_proba(X)[:, 1] == pytest.approx(expected, abs=2e-6)
    assert np.exp(model.predict_log_proba(X)) == pytest.approx(model.predict_proba(X))


@pytest.mark.parametrize("positive", ["a", "b"])
def test_every_score_and_weight_is_that_of_the_second_class(positive):
    model = train(["a", "b"], f"--positive {positive}")
    vwlite("d.csv -t -i m -r r")
    scores = model.decision_function(X)
    assert scores == pytest.approx(numbers("r")[:, 0] * (1 if positive == "b" else -1), abs=1e-6)
    assert model.predict_proba(X)[:, 1] == pytest.approx(1 / (1 + np.exp(-scores)))
    weights = model.weights_table(X).set_index("feature").weight
    assert weights["size^size"] == pytest.approx(model.coef_[0, -1])
    assert weights["Constant"] == pytest.approx(model.intercept_[0])


def test_a_clone_keeps_the_dates_and_texts_that_auto_found():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 900), "D")
    notes = [" ".join(rng.choice(list("abcdefghij"), rng.integers(4, 9))) for _ in days]
    rows = pd.DataFrame({"day": days, "shop": rng.choice(["x", "y"], len(days)), "note": notes})
    y = ((days.weekday > 4) ^ (rows.shop == "x")) + rows.note.str.contains("a") * 1.0
    VWRegressor("auto").fit(rows, y).save("m")
    loaded = VWRegressor.load("m")
    assert "day.weekday" in " ".join(loaded.cross)
    refitted = clone(loaded).set_params(passes=10).fit(rows[:700], y[:700])
    assert refitted.score(rows[700:], y[700:]) > 0.9


@pytest.mark.parametrize("learner", ["gradient", "auto"])
@pytest.mark.parametrize("kind", [VWClassifier, VWRegressor])
def test_a_saved_model_knows_the_width_of_its_matrix(kind, learner):
    matrix = np.random.default_rng(0).normal(size=(300, 4))
    y = (matrix[:, 0] > 0) * 1
    fitted = kind(learner).fit(matrix[:, :3], y)
    fitted.save("m")
    loaded = kind.load("m")
    with warnings.catch_warnings(action="error"):
        assert np.array_equal(loaded.predict(matrix[:, :3]), fitted.predict(matrix[:, :3]))
        clone(loaded).fit(matrix, y).predict(matrix)
    with pytest.warns(UserWarning, match="X has 4 columns, but the model was fitted on 3"):
        loaded.predict(matrix)
    with pytest.warns(UserWarning, match="X has 1 column, but the model was fitted on 3"):
        loaded.partial_fit(matrix[:, :1], y)


def test_models_of_matrices_that_differ_in_width_can_be_merged():
    matrix = np.random.default_rng(0).normal(size=(300, 4))
    parts = [VWRegressor().fit(matrix[:, :width], matrix[:, 0]) for width in (3, 4)]
    for part, name in zip(parts, "ab", strict=True):
        part.save(name)
    vwlite("--merge a --merge b -f m")
    mean = (parts[0].coef_[0] + parts[1].coef_[0]) / 2
    assert VWRegressor.load("m").coef_[0] == pytest.approx(mean, rel=0.1)


@pytest.mark.parametrize("flags", ["", "--standardize_label"])
def test_a_model_of_the_numbers_0_and_1_parts_them_at_a_half(flags):
    y = (VISITS.clicked == "yes").astype(int)
    X.assign(y=y).to_csv("d.csv", index=False)
    vwlite(f"d.csv --label y {flags} -f m")
    vwlite("d.csv -t -i m -p p")
    model = VWClassifier.load("m", classes=[0, 1])
    assert model.decision_function(X) == pytest.approx(numbers("p")[:, 0] - 0.5, abs=2e-6)
    assert (model.predict(X) == (numbers("p")[:, 0] > 0.5)).all()
    assert model.intercept_ == pytest.approx(VWRegressor.load("m").intercept_ - 0.5)
    model.partial_fit(X, y).save("ours")
    vwlite("d.csv -i m -f m")
    vwlite("d.csv -t -i m -p p")
    model = VWClassifier.load("ours")
    assert model.classes_.tolist() == [0, 1]
    assert model.decision_function(X) == pytest.approx(numbers("p")[:, 0] - 0.5, abs=2e-6)


def test_strings_for_classes_that_are_numbers_are_named():
    y = (VISITS.clicked == "yes").astype(int)
    with pytest.raises(DataError, match="not among the classes"):
        VWClassifier().fit(X, y).partial_fit(X, y.astype(str))
