"""Shuffling, early stopping and class weights, against the command and against sample weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.class_weight import compute_sample_weight

from tests.support import ROOT, assert_same_predictions, numbers, vwlite
from vwlite import UsageError
from vwlite.sklearn import VWClassifier, VWRegressor

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VISITS = ROOT / "data" / "visits.csv"
FRAME = pd.read_csv(VISITS)
X, Y = FRAME.drop(columns="clicked"), FRAME["clicked"]


@pytest.mark.parametrize(
    ("parameters", "flags"),
    [
        (
            {"shuffle": True, "passes": 2, "random_state": 5},
            "--shuffle --passes 2 --holdout_off --random_seed 5",
        ),
        ({"early_stopping": True}, "--passes 100"),
        (
            {
                "early_stopping": True,
                "shuffle": True,
                "validation_fraction": 0.25,
                "n_iter_no_change": 1,
            },
            "--passes 100 --shuffle --holdout_period 4 --early_terminate 1",
        ),
    ],
)
def test_the_passes_are_the_commands(parameters, flags):
    result = vwlite(f"{VISITS} --label clicked {flags} -f m")
    vwlite(f"{VISITS} -t -i m -p p")
    model = VWClassifier(**parameters).fit(X, Y)
    assert_same_predictions(model.decision_function(X), numbers("p")[:, 0])
    assert model.n_iter_ == result.figure("passes used") < 100
    vwlite(f"{VISITS} -i m -f m")
    vwlite(f"{VISITS} -t -i m -p p")
    assert_same_predictions(model.partial_fit(X, Y).decision_function(X), numbers("p")[:, 0])


@pytest.mark.parametrize("weights", ["balanced", {"yes": 3}])
def test_class_weights_are_sample_weights(weights):
    twin = VWClassifier().fit(X, Y, compute_sample_weight(weights, Y))
    found = VWClassifier(class_weight=weights).fit(X, Y)
    assert_same_predictions(found.decision_function(X), twin.decision_function(X))


@pytest.mark.parametrize("is_balanced", [False, True])
@pytest.mark.parametrize(
    "classes", [["no", "yes"], [0, 1], [-3, -1], [0, 1, 2], ["2", "1,5", "a:b"], [False, True]]
)
def test_a_saved_model_learns_on_with_its_class_weights(classes, is_balanced):
    y = np.array(classes)[np.minimum(np.arange(len(X)) % 5, len(classes) - 1)]
    weights = "balanced" if is_balanced else {classes[1]: 0.3, classes[0]: 5}
    model = VWClassifier(class_weight=weights).fit(X, y)
    model.save("m")
    by_row = compute_sample_weight(weights, y) if is_balanced else [weights.get(c, 1) for c in y]
    expected = VWClassifier().fit(X, y, by_row).partial_fit(X, y, sample_weight=by_row)
    for each in (
        model,
        VWClassifier.load("m"),
        VWClassifier.load("m").set_params(class_weight=weights),
    ):
        found = each.partial_fit(X, y).decision_function(X)
        assert_same_predictions(found, expected.decision_function(X))


def test_class_weights_pass_between_the_command_and_an_estimator():
    vwlite(f"{VISITS} --label clicked --drop id --classweight yes:3 -f m")
    model = VWClassifier.load("m")
    assert model.class_weight == {"no": 1, "yes": 3}
    assert "classweight" not in model.options
    model.save("saved")
    vwlite(f"{VISITS} -i saved -f m")
    vwlite(f"{VISITS} -t -i m -p p")
    assert_same_predictions(model.partial_fit(X, Y).decision_function(X), numbers("p")[:, 0])
    vwlite("-d /dev/null -i m --predict_only_model -f small")
    assert_same_predictions(VWClassifier.load("small").decision_function(X), numbers("p")[:, 0])
    with pytest.raises(UsageError, match="give only one"):
        model.set_params(options={"classweight": "yes:3"}).fit(X, Y)


def test_parts_that_were_each_balanced_merge():
    for name, rows in {"a": slice(200), "b": slice(200, None)}.items():
        VWClassifier(class_weight="balanced").fit(X[rows], Y[rows]).save(name)
    assert "models merged = 2" in vwlite("--merge a --merge b -f m").stderr


def test_balanced_weights_cannot_come_from_a_part_of_the_rows():
    with pytest.raises(UsageError, match="start with fit"):
        VWClassifier(class_weight="balanced").partial_fit(X, Y, ["no", "yes"])


def test_partial_fit_says_what_it_passes_over():
    (frame := FRAME.drop(columns="id").assign(w=2)).to_csv("d.csv", index=False)
    vwlite("d.csv --label clicked --weight w -f m")
    model, rows = VWClassifier.load("m"), frame.drop(columns="clicked")
    with pytest.warns(UserWarning, match="in the column w, .* give them as sample_weight"):
        model.partial_fit(rows, Y)
    with pytest.warns(UserWarning, match="new column z, .* call fit again") as caught:
        model.partial_fit(rows.assign(z=1), Y, sample_weight=rows["w"])
    assert not any("sample_weight" in str(each.message) for each in caught)


@pytest.mark.parametrize(
    ("label", "options"), [("clicked", {}), ("ad", {}), ("ad", {"multinomial": True})]
)
def test_log_probabilities(label, options):
    rows = FRAME.drop(columns=label)
    model = VWClassifier(options=options).fit(rows, FRAME[label])
    assert np.exp(model.predict_log_proba(rows)) == pytest.approx(model.predict_proba(rows))


def test_the_table_of_weights_is_the_commands():
    vwlite(f"{VISITS} --label clicked --drop id --cross site,ad --weights_table w.parquet")
    model = VWClassifier(drop="id", cross="site,ad").fit(X, Y)
    pd.testing.assert_frame_equal(model.weights_table(X), pd.read_parquet("w.parquet"))


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (VWRegressor(l2=-1), "^l2= must be at least 0"),
        (VWRegressor(drop="sight"), "^drop='sight': X has no such column"),
        (VWRegressor(early_stopping=True, n_iter_no_change=-1), "^n_iter_no_change="),
        (VWRegressor(early_stopping=True, validation_fraction=2), "^validation_fraction"),
        (VWClassifier(class_weight={"maybe": 2}), "^class_weight has 'maybe'"),
    ],
)
def test_errors_name_parameters(estimator, words):
    with pytest.raises(UsageError, match=words):
        estimator.fit(X, Y == "yes")


def test_early_stopping_of_coordinate_descent_is_by_rounds():
    model = VWClassifier("coord_descent", early_stopping=True, drop="id").fit(X, Y)
    flags = "--coord_descent --holdout_period 10 --early_terminate 3"
    vwlite(f"-d {VISITS} --label clicked --drop id {flags} -f m")
    vwlite(f"-d {VISITS} -t -i m -r p")
    np.testing.assert_allclose(model.decision_function(X), numbers("p")[:, 0], atol=1e-5)


def test_missing_words_hold_for_an_array_as_for_the_frame():
    frame = pd.DataFrame({"a": [1.0, -999, 3, 4] * 10, "b": [0.5, 1, 2, -999] * 10})
    model = VWRegressor(options={"missing": "-999"}).fit(frame, [1, 2, 3, 4] * 10)
    expected = model.predict(frame.replace(-999, np.nan))
    assert model.predict(frame.to_numpy()).tolist() == expected.tolist()


@pytest.mark.parametrize("learner", ["ftrl", "auto"])
def test_one_row_is_read_by_the_conventions_of_the_training_frame(learner):
    frame = pd.DataFrame({"day": ["01/02/2024", "13/02/2024"], "price": ["1,234", "5,678.50"]})
    frame = pd.concat([frame] * 20)
    model = VWRegressor(learner, numeric="price", options={"date": "day"}).fit(frame, [1, 2] * 20)
    assert model.predict(frame[:1])[0] == model.predict(frame)[0]


@pytest.mark.parametrize("kind", [pd.Index, pd.Series, np.array, set, dict.fromkeys])
def test_names_of_columns_may_come_in_any_kind_of_list(kind):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (300, 3)), columns=[*"abc"])
    y, names = X["a"] * X["b"] % 3, kind(["a", "b"])
    names = names.keys() if isinstance(names, dict) else names
    found = VWRegressor(categorical=names, cross=[names]).fit(X, y).predict(X)
    expected = VWRegressor(categorical=["a", "b"], cross="a,b").fit(X, y).predict(X)
    assert found.tolist() == expected.tolist()


def test_early_stopping_judges_by_class_weights_however_they_are_given():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(400, 3))
    y = np.where(matrix[:, 0] + rng.normal(size=400) > 1, 1, -1)
    ways = {"class_weight": {1: 20}}, {"options": {"classweight": "1:20"}}
    one, other = (VWClassifier(early_stopping=True, **way).fit(matrix, y) for way in ways)
    assert one.n_iter_ == other.n_iter_
    assert one.coef_ == pytest.approx(other.coef_)


def test_classes_that_take_turns_under_early_stopping_are_warned_of():
    y = np.arange(3000) % 10
    with pytest.warns(UserWarning, match="in a cycle.* another validation_fraction,"):
        VWClassifier(early_stopping=True, passes=2).fit(np.eye(10)[y], y)
