"""A Workspace meets words of classes and actions that its model or its first rows lacked."""

import json
import math
import pickle
import random
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tests.support import vwlite, write
from vwlite import DataError, UsageError, Workspace
from vwlite.sklearn import VWClassifier

RNG = random.Random(0)
WORDS = [RNG.choice("abc" if at < 200 else "eadbc") for at in range(400)]
FRAME = pd.DataFrame({"y": WORDS, "x": [RNG.choice([word, word, "?"]) for word in WORDS]})
OLD, NEW = FRAME[:200], FRAME[200:]


def dicts(frame):
    return frame.to_dict("records")


def one_by_one(workspace, rows):
    for row in rows:
        workspace.learn(row)


WAYS = {
    "frame": Workspace.learn,
    "list": lambda workspace, frame: workspace.learn(dicts(frame)),
    "dicts": lambda workspace, frame: one_by_one(workspace, dicts(frame)),
}


def outputs(model):
    FRAME.to_csv("all.csv", index=False)
    vwlite(f"all.csv -t -i {model} --predictions_table t.csv -r r")
    return Path("t.csv").read_text(), Path("r").read_text()


def old_model(flags="--oaa 3"):
    OLD.to_csv("old.csv", index=False)
    vwlite(f"old.csv --label y {flags} -f m")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("learner", ["", "--ftrl --loss_function logistic", "--coin"])
@pytest.mark.parametrize("task", ["--oaa", "--multilabel_oaa"])
def test_a_model_grows_as_under_the_command(task, learner, way):
    old_model(f"{task} 3 {learner}")
    NEW.to_csv("new.csv", index=False)
    vwlite(f"new.csv -i m {task} 6 -f twin")
    with Workspace(f"-i m {task} 6 -f own") as workspace:
        WAYS[way](workspace, NEW)
    assert outputs("own") == outputs("twin")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("task", ["--oaa 5", "--cbify 5 --epsilon 0.5"])
def test_a_new_model_needs_only_one_class_in_its_first_rows(task, way):
    FRAME.to_csv("all.csv", index=False)
    vwlite(f"all.csv --label y {task} -f twin")
    with Workspace(f"--label y {task} -f own") as workspace:
        workspace.learn(dicts(FRAME)[0])
        WAYS[way](workspace, FRAME[1:])
    assert outputs("own") == outputs("twin")


def test_a_softmax_that_is_handed_a_frame_grows_as_under_the_command():
    old_model("--oaa 3 --multinomial")
    NEW.to_csv("new.csv", index=False)
    vwlite("new.csv -i m --oaa 6 -f twin")
    with Workspace("-i m --oaa 6 -f own") as workspace:
        workspace.learn(NEW)
    assert outputs("own") == outputs("twin")


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ("--fasttext", "__label__{} {}"),
        ("--vw_text", "{} | {}"),
        ("--json", '{{"_label": "{}", "x": "{}"}}'),
    ],
)
def test_lines_bring_new_classes_too(flags, line):
    old, new = ([line.format(*row) for row in part.to_numpy()] for part in (OLD, NEW))
    write("old", "\n".join(old))
    write("new", "\n".join(new))
    vwlite(f"old {flags} --find_classes -f m")
    vwlite(f"new {flags} -i m --oaa 5 -f twin")
    with Workspace(f"{flags} -i m --oaa 5 -f own") as workspace:
        one_by_one(workspace, new)
    for model in ("own", "twin"):
        vwlite(f"new {flags} -t -i {model} -p {model}.p -r {model}.r")
    assert set(Path("own.p").read_text().split()) == set("abcde")
    assert Path("own.r").read_text() == Path("twin.r").read_text()


def test_totals_files_and_answers_carry_on():
    old_model()
    files = "-p p --predictions_table t.csv --metrics_file j"
    with Workspace(f"-i m --oaa 5 {files}") as workspace:
        said = [*workspace.learn(OLD), *workspace.learn(NEW)]
        copy = pickle.loads(pickle.dumps(workspace))
    assert set(said) == set("abcde")
    assert Path("p").read_text().split() == pd.read_csv("t.csv")["prediction"].tolist() == said
    metrics = json.loads(Path("j").read_text())
    assert metrics["accuracy"] == pytest.approx((FRAME["y"] == said).mean())
    assert workspace.get_weighted_examples() == len(FRAME)
    for each in (workspace, copy):
        assert each.predict({"x": "d"}) == each.predict_table({"x": "d"})["prediction"] == "d"


def test_only_a_row_that_is_learned_takes_the_room():
    workspace = Workspace("--label y --oaa 2")
    workspace.learn({"y": "a", "x": 1})
    workspace.predict({"y": "predicted", "x": 1})
    for bad in ({"y": "bad", "x": "one"}, {"y": "bad"}):
        with pytest.raises(DataError, match="column x"):
            workspace.learn(bad)
    workspace.learn([{"y": None, "x": 2}, {"y": "b", "x": 2}])
    with pytest.raises(DataError, match="'c' is not one of the 2 classes"):
        workspace.learn({"y": "c", "x": 3})


@pytest.mark.parametrize("bad", [0, 1])
@pytest.mark.parametrize("kind", [list, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_a_bad_row_and_those_after_it_take_no_room(kind, bad):
    workspace = Workspace("--label y --oaa 4 --top_classes 4")
    workspace.learn({"y": "a", "x": 1})
    rows = [{"y": word, "x": "one" if at == bad else "1"} for at, word in enumerate("bcd")]
    with pytest.raises(DataError, match=f"row {bad}: 'one'"):
        workspace.learn(kind(rows))
    answer = workspace.predict_table({"x": 1})
    assert {word for name, word in answer.items() if "class" in name} == set("ab"[: bad + 1])


def test_the_first_prediction_is_already_a_word():
    assert Workspace("--label y --oaa 3").predict({"y": "a", "x": 1}) == "a"


def test_the_log_loss_outlives_a_start_with_one_class():
    workspace = Workspace("--label y --oaa 3 --loss_function logistic --probabilities")
    workspace.learn({"y": "a", "x": "a"})
    chances = workspace.learn([{"y": "b", "x": "b"}])
    assert workspace.metrics()["log_loss"] == pytest.approx(-math.log(chances[0, 1]) / 2)


def test_a_word_with_an_escape_is_found_in_json():
    records = [{"_label": word, "x": word} for word in ["thé", "café", "eau"] * 9]
    write("d.json", "\n".join(map(json.dumps, records)))
    vwlite("d.json --json --find_classes -f m")
    vwlite("d.json --json -t -i m -p p")
    assert Path("p").read_text().split() == [each["_label"] for each in records]


def test_half_of_a_surrogate_pair_in_a_label_is_a_bad_line():
    write("d.json", "\n".join(json.dumps({"_label": word}) for word in ["a", "b", "\ud800"]))
    assert "d.json:3:" in vwlite("d.json --json --find_classes", status=1).stderr


@pytest.mark.parametrize(("new", "classes"), [(5, [5, 10, 20, 30]), ("x", ["10", "20", "30", "x"])])
def test_an_estimators_classes_stay_numbers_if_the_new_one_is(new, classes):
    VWClassifier().fit(
        pd.DataFrame({"x": [*"abc"] * 9}), pd.Series([10, 20, 30] * 9, name="y")
    ).save("m")
    with Workspace("-i m --oaa 4 -f m") as workspace:
        workspace.learn([{"x": "d", "y": new}] * 9)
    loaded = VWClassifier.load("m")
    assert loaded.classes_.tolist() == classes
    assert loaded.predict(pd.DataFrame({"x": ["d"]})).tolist() == [new]


@pytest.mark.parametrize(
    ("flags", "rows"),
    [
        ("--label y", [{"y": None, "x": "a"}, *({"y": word, "x": word} for word in "abc")]),
        ("--fasttext", [f"__label__{word} {word}" for word in "abc"]),
    ],
)
def test_one_listed_word_is_enough_to_find_the_others(flags, rows):
    workspace = Workspace(f"{flags} --oaa 3 --label_words a")
    one_by_one(workspace, rows * 9)
    assert [each["prediction"] for each in workspace.predict_table(rows[-3:])] == [*"abc"]


def test_a_class_that_would_change_a_tables_columns_is_refused():
    old_model()
    with Workspace("-i m --oaa 5 --predictions_table t.csv --top_classes 4") as workspace:
        workspace.learn(OLD)
        with pytest.raises(UsageError, match="would change the columns"):
            workspace.learn(NEW)
    assert pd.read_csv("t.csv").shape == (len(OLD), 1 + 2 * 3)


def test_two_words_can_be_listed_before_the_rows_show_both():
    rows = [{"y": side, "x": f"x{side}"} for side in [True, False] * 5]
    with pytest.raises(DataError, match="list both in label_words"):
        Workspace(label="y").learn(rows[0])
    listed, twin = Workspace(label="y", label_words=[False, True]), Workspace(label="y")
    one_by_one(listed, rows)
    twin.learn(rows)
    assert listed.predict_table(rows) == twin.predict_table(rows)


LOG = [{"ad": ad, "won": int(ad == "b"), "x": "u"} for ad in "abc" * 5]
LOG_FLAGS = "--action ad --reward won --propensity uniform"


@pytest.mark.parametrize("task", ["--cb_explore_adf", "--cb_explore 3"])
def test_actions_can_be_listed_before_the_rows_show_them(task):
    flags = f"{task} {LOG_FLAGS}"
    listed, twin = Workspace(flags, action_words=list("abc")), Workspace(flags)
    one_by_one(listed, LOG)
    twin.learn(LOG)
    assert listed.scores({"x": "u"}) == twin.scores({"x": "u"})


@pytest.mark.parametrize(
    ("task", "remedy"),
    [
        ("--cb_explore_adf", "--action_table can add it"),
        ("--cb_explore 3", "--action_words can list them all"),
        ("--cb_explore 2", "--cb_explore must count them all"),
    ],
)
def test_an_unknown_action_is_refused_with_a_remedy_that_suits_the_task(task, remedy):
    workspace = Workspace(f"{task} {LOG_FLAGS}")
    workspace.learn(LOG[:2])
    with pytest.raises(DataError, match=remedy):
        workspace.learn(LOG[2])


def test_a_class_weight_for_an_unknown_word_lists_the_known_ones():
    with pytest.raises(UsageError, match="has 'c', but the labels are 'a'"):
        Workspace(label="y", oaa=3, classweight="c:2").learn({"y": "a", "x": 1})
    with pytest.raises(UsageError, match="takes label:factor"):
        Workspace(label="y", oaa=3, classweight="a:two").learn({"y": "a", "x": 1})


def test_a_class_weight_may_name_a_word_of_the_first_rows():
    FRAME.to_csv("all.csv", index=False)
    flags = "--label y --oaa 5 --classweight d:3"
    vwlite(f"all.csv {flags} -f twin")
    with Workspace(f"{flags} -f own") as workspace:
        workspace.learn(FRAME)
    assert outputs("own") == outputs("twin")


def test_no_rows_decide_nothing():
    workspace = Workspace("--label y --oaa 5")
    with pytest.raises(DataError, match="the input is empty"):
        workspace.learn([])
    assert len(workspace.learn(FRAME)) == len(FRAME)
