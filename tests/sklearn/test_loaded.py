"""An estimator that has loaded a model of the command agrees with the command, and with itself."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tests.support import ROOT, numbers, vw, vwlite, write
from vwlite import DataError, Workspace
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


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared"])
@pytest.mark.parametrize("negative", [0, -1])
def test_the_command_reads_and_writes_two_numbers_as_fit_had_them(loss, negative):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)).round(3), columns=["a", "b"])
    y = pd.Series(np.where(rows.a > 0.3, 1, negative), name="y")
    (model := VWClassifier(loss_function=loss).fit(rows, y)).save("m")
    rows.assign(y=y).to_csv("d.csv", index=False)
    run = vwlite("d.csv -t -i m --predictions_table p.csv")
    assert run.figure("accuracy") == pytest.approx(model.score(rows, y), abs=1e-6)
    assert "warning" not in run.stderr
    assert VWClassifier.load("m").classes_.tolist() == [negative, 1]
    if loss != "squared":
        assert (pd.read_csv("p.csv").prediction == model.predict(rows)).all()


@pytest.mark.parametrize(
    "flags", ["--classweight 0:3", "--loss_function logistic --logistic_min 0 --logistic_max 1"]
)
def test_a_model_of_0_and_1_learns_on_as_in_the_command(flags):
    y = (VISITS.clicked == "yes").astype(int)
    X.assign(y=y).to_csv("d.csv", index=False)
    vwlite(f"d.csv --label y {flags} -f m")
    VWClassifier.load("m", classes=[0, 1]).partial_fit(X, y).save("ours")
    vwlite("d.csv -i m -f m")
    assert (Workspace(i="ours").weights == Workspace(i="m").weights).all()


def test_names_for_numbers_that_are_not_in_sorted_order_are_warned_of():
    train([0, 1], "")
    with pytest.warns(UserWarning, match="'churn' stands for the model's -1"):
        VWClassifier.load("m", classes=["stay", "churn"])
    with warnings.catch_warnings(action="error"):
        VWClassifier.load("m", classes=["no", "yes"])
        VWClassifier.load("m", classes=[1, 0])


@pytest.mark.parametrize(
    ("kind", "flags"),
    [
        (VWClassifier, "--loss_function logistic"),
        (VWRegressor, "--loss_function poisson --link poisson"),
        (VWRegressor, ""),
    ],
)
def test_a_model_of_vw_learns_on_under_its_own_loss(kind, flags):
    x = np.random.default_rng(0).random((200, 1)).round(3)
    y = np.where(x[:, 0] > 0.5, 1, {VWClassifier: -1}.get(kind, 3 if flags else -50))
    write(
        "d.vw", "".join(f"{label} | 0:{value}\n" for label, value in zip(y, x[:, 0], strict=True))
    )
    vw(f"-d d.vw {flags} -f theirs")
    kind.load("theirs").partial_fit(x, y).save("ours")
    vwlite(f"d.vw -i theirs {flags} -f m")
    assert Workspace(i="ours").weights == pytest.approx(Workspace(i="m").weights, abs=1e-6)


def test_a_loaded_poisson_model_has_no_new_parameter():
    X.assign(y=VISITS.seen).to_csv("d.csv", index=False)
    vwlite("d.csv --label y --loss_function poisson -f m")
    with warnings.catch_warnings(record=True, action="always") as said:
        VWRegressor.load("m").partial_fit(X, VISITS.seen)
    assert not [each for each in said if "does nothing" in str(each.message)]


def test_a_classifier_that_has_met_only_positives_loads_as_it_was():
    rows = np.random.default_rng(0).random((20, 2))
    model = VWClassifier(loss_function="squared").partial_fit(rows, [1] * 20, classes=[-1, 1])
    model.save("m")
    assert (VWClassifier.load("m").decision_function(rows) == model.decision_function(rows)).all()


def test_a_regressor_says_that_a_model_of_two_classes_gives_log_odds():
    classifier = train([0, 1], "")
    with pytest.warns(UserWarning, match="predict gives log odds"):
        regressor = VWRegressor.load("m")
    assert regressor.predict(X) == pytest.approx(classifier.decision_function(X))
