"""Options as the values that a Python program has, and the classes that its arrays stand for."""

import numpy as np
import pandas as pd
import pytest

from tests.models import same_files
from tests.support import ROOT, vwlite, write
from vwlite import UsageError, Workspace
from vwlite.options.keywords import with_keywords
from vwlite.sklearn import VWClassifier

VISITS = ROOT / "data" / "visits.csv"


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--cross site,ad --cross ad,device", {"cross": [("site", "ad"), ["ad", "device"]]}),
        ("--classweight yes:3 --classweight no:0.5", {"classweight": {"yes": 3, "no": 0.5}}),
        (
            "--sweep l=1,2 --sweep l2=0.0,0.5",
            {"sweep": {"l": range(1, 3), "l2": np.array([0, 0.5])}},
        ),
        ("--missing news --missing sport", {"missing": {"sport", "news"}}),
        ("--categorical seen --categorical ad", {"categorical": pd.Index(["seen", "ad"])}),
        ("--sweep l2=0.1,0 --sweep l=1", {"sweep": {"l2": [0.1, 0], "l": 1}}),
    ],
)
def test_pairs_and_dicts_mean_what_the_flags_do(flags, keywords):
    vwlite(f"{VISITS} --label clicked --drop id {flags} -f expected")
    Workspace(d=VISITS, label="clicked", drop="id", f="found", **keywords).finish()
    assert same_files("found", "expected")


def test_a_frame_is_not_taken_for_a_path():
    with pytest.raises(UsageError, match=r"^data takes no data frame; hand the frame to `learn`"):
        Workspace(data=pd.read_csv(VISITS), label="clicked")


def test_advice_about_columns_is_spelled_as_keywords():
    advice = with_keywords("(--piecewise all) or (--char_ngrams note)")
    assert advice == "(piecewise='all') or (char_ngrams='note')"


@pytest.mark.parametrize(
    ("options", "labels", "classes"),
    [
        ("--oaa 3 --probabilities", ["b", "c", "a"], ["b", "c", "a"]),
        ("--oaa 4 --scores", ["b", "c", "a"], ["b", "c", "a", 4]),
        ("--oaa 3 --probabilities", [2, 0, 1], [0, 1, 2]),
        ("--oaa 3 --probabilities", [2, 3, 1], [1, 2, 3]),
        ("--multilabel_oaa 3", ["b", "c", "a"], ["b", "c", "a"]),
        ("--multilabel_oaa 3", [2, 0, 1], [0, 1, 2]),
    ],
)
def test_the_classes_name_the_columns_of_predictions(options, labels, classes):
    rows = [{"x": f"x{label}", "y": label} for label in labels]
    model = Workspace(f"--label y --loss_function logistic {options}")
    model.learn(rows * 20)
    assert model.classes == classes
    assert [model.classes[at] for at in model.predict(rows).argmax(1)] == labels


def test_a_model_of_a_number_has_no_classes():
    assert Workspace().classes == []


def test_scoring_0_against_a_loaded_model_of_minus_1_is_warned_of():
    write("d.csv", "x,y\n" + "a,0\nb,1\n" * 20)
    vwlite("d.csv --label y --loss_function logistic -f m")
    frame = pd.read_csv("d.csv")
    with pytest.warns(UserWarning, match=r"classes=\[0, 1\]"):
        assert VWClassifier.load("m").score(frame[["x"]], frame["y"]) == 0.5
    assert VWClassifier.load("m", [0, 1]).score(frame[["x"]], frame["y"]) == 1
