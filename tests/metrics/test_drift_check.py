"""A trained model says when most of a column's first rows are unlike those that it has learned."""

import json
import random
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import vwlite as library
from tests.daemon.daemons import serving
from tests.support import real_data, vwlite, vwlite_process, write
from vwlite.sklearn import VWClassifier, VWRegressor

SAID = "has no weight for the category in the column"
ROLES = "--label y --categorical member,user"


def rows_of(count, seed):
    rng = random.Random(seed)
    return pd.DataFrame(
        {
            "y": rng.choice([0, 1]),
            "member": rng.choice(["yes", "no"]),
            "city": rng.choice(["Oslo", "Rome", "Lima"]),
            "user": f"u{rng.getrandbits(40)}",
            "size": rng.random(),
        }
        for _ in range(count)
    )


TRAIN, TEST = rows_of(400, seed=1), rows_of(300, seed=2)
MISSPELT = TEST.assign(member=TEST.member.str.title())


def saved(frame, path="d.csv"):
    return write(path, frame.to_csv(index=False))


def train(flags=""):
    assert SAID not in vwlite(f"{saved(TRAIN)} {ROLES} -f m {flags}").stderr


def said_by(act):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        act()
    return [str(each.message) for each in caught if SAID in str(each.message)]


@pytest.mark.parametrize("use", ["-t", "-f next"])
@pytest.mark.parametrize(
    "flags",
    [
        *("", "--ftrl -b 24", "--coin", "--pistol", "--sparse_weights", "--oaa 3", "--auto"),
        *("--cross member,city", "--hash_seed 7", "--loss_function hinge", "--coord_descent"),
    ],
)
def test_a_misspelt_column_is_named_once_and_new_ids_are_not(flags, use):
    train(flags)
    assert SAID not in vwlite(f"{saved(TEST)} -i m {use}").stderr
    said = vwlite(f"{saved(MISSPELT)} -i m {use} --metrics_file m.json").stderr
    assert said.count(f"{SAID} member;") == said.count(SAID) == 1
    assert SAID in json.loads(Path("m.json").read_text())["input_warnings"][-1]


@pytest.mark.parametrize("seed", range(20))
def test_the_columns_named_are_those_where_most_rows_repeat_an_unknown_category(seed):
    rng = random.Random(seed)
    train("-b 24")
    rows = rows_of(rng.choice([49, 50, 200, 1500]), seed + 10)
    for name in ("member", "city", "user"):
        share, kinds = rng.uniform(0.3, 0.9), rng.choice([1, 5, 100])
        rows[name] = [f"x{rng.randrange(kinds)}" if rng.random() < share else c for c in rows[name]]
    first = rows[:1000]
    expected = [
        name
        for name in ("member", "city", "user")
        if 2 * (first[name].duplicated() & ~first[name].isin(TRAIN[name])).sum() > len(first) >= 50
    ]
    said = vwlite(f"{saved(rows)} -t -i m").stderr
    named = re.findall(f"{SAID}s? (.*?);", said)
    assert named == [", ".join(expected)] * bool(expected)


@pytest.mark.parametrize(
    "flags", ["--ftrl --l1 1000", "--ignore m", "--keep c", "--ignore_linear m -q mc"]
)
def test_a_column_that_the_options_leave_without_weights_is_not_named(flags):
    train(flags)
    assert SAID not in vwlite(f"{saved(TEST)} -t -i m").stderr


def test_a_column_that_the_run_adds_is_not_named():
    train()
    more = MISSPELT.assign(plan="gold")
    assert f"{SAID} member;" in vwlite(f"{saved(more)} -i m --categorical plan").stderr
    workspace = library.Workspace(i="m", categorical="plan")
    assert not said_by(lambda: workspace.learn(TEST.assign(plan="gold")))


@pytest.mark.parametrize("flags", ["--piecewise size --mark_missing", "--view size@linear:0,1,0,1"])
@pytest.mark.parametrize(("changed", "is_named"), [(150, False), (151, True)])
@pytest.mark.parametrize("value", [-0.5, 250])
def test_a_number_is_named_if_most_rows_are_past_its_curve(flags, changed, is_named, value):
    train(flags)
    rows = TEST.assign(size=([value] * changed + [0.5, None] * 75)[: len(TEST)])
    said = vwlite(f"{saved(rows)} -t -i m").stderr
    found = re.findall(r"range that the model knows for the column size \((\S+) to (\S+)\)", said)
    ends = (TRAIN["size"].min(), TRAIN["size"].max()) if "piecewise" in flags else (0, 1)
    assert [tuple(map(float, each)) for each in found] == [pytest.approx(ends, 1e-5)] * is_named


@pytest.mark.parametrize(("ends", "is_named"), [("0.1,1", True), ("-2,-1", True), ("0,1", False)])
@pytest.mark.parametrize("value", [0, None])
def test_a_number_that_has_become_zero_is_named_if_its_curve_lacks_that(ends, is_named, value):
    train(f"--view size@1:{ends}")
    said = vwlite(f"{saved(TEST.assign(size=value))} -t -i m").stderr
    assert ("knows for the column size" in said) == is_named


def test_an_ignored_number_and_bad_lines_are_not_taken_for_zeros():
    train("--piecewise size --ignore s")
    assert "first rows" not in vwlite(f"{saved(TEST)} -t -i m").stderr
    train("--piecewise size")
    mostly_bad = TEST.assign(size=[0.5, "big", "big"] * 100)
    assert "first rows" not in vwlite(f"{saved(mostly_bad)} -t -i m --skip_bad_lines").stderr


def test_a_column_is_named_again_for_another_kind_of_drift():
    train("--mark_missing")
    workspace = library.Workspace(i="m")
    assert said_by(lambda: workspace.predict(MISSPELT))
    with pytest.warns(UserWarning, match="no value in the column member"):
        workspace.predict(TEST.assign(member=None))


def test_later_dates_and_numbers_without_a_curve_are_not_named():
    days = pd.date_range("2024-01-01", periods=700)
    saved(TRAIN.assign(day=days[:400]))
    vwlite(f"d.csv {ROLES} --date day --piecewise day -f m")
    later = TEST.assign(day=days[400:], size=TEST["size"] + 5)
    assert "first rows" not in vwlite(f"{saved(later)} -t -i m").stderr


@pytest.mark.parametrize("namespace", ["a", ""])
@pytest.mark.parametrize(
    ("token", "problem"),
    [
        *(("size:1.5", None), ("size:1.5 other:7 |b size:9", None)),
        *(("size:9", "range that the model knows for"), ("sise:1.5", "knows for")),
        ("size:nan", "no value in"),
    ],
)
def test_a_number_of_vw_text_is_named(namespace, token, problem):
    lines = (f"{each.y} |{namespace} a b size:{1 + each.size} c\n" for each in TRAIN.itertuples())
    vwlite(f"-d {write('d', ''.join(lines))} --piecewise size -f m")
    write("t", f"|{namespace} a {token} c\n" * 60)
    said = vwlite("-d t -t -i m").stderr
    assert said.count("first rows") == bool(problem)
    assert not problem or f"{problem} the feature {f'{namespace}|size'.lstrip('|')}" in said


def test_a_number_that_shares_its_namespace_is_named():
    def shared(rows):
        return saved(rows.rename(columns={"size": "n|size", "city": "n|city"}))

    vwlite(f"{shared(TRAIN)} {ROLES} --piecewise size -f m")
    assert "first rows" not in vwlite(f"{shared(TEST)} -t -i m").stderr
    assert "the column n|size (" in vwlite(f"{shared(TEST.assign(size=7))} -t -i m").stderr


@pytest.mark.parametrize("width", [3, 150])
def test_an_estimator_names_the_columns_of_a_matrix_at_each_call(width):
    X = np.random.default_rng(0).uniform(1, 2, (400, width))
    model = VWRegressor("auto").fit(X, X[:, 2])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model.predict(X)
    for factor, problem in [(100, "knows for"), (100, "knows for"), (np.nan, "no value in")]:
        with pytest.warns(UserWarning, match=f"{problem} the feature 2[ ,]"):
            model.predict(X * np.where(np.arange(width) == 2, factor, 1))


HOURS = pd.date_range("2024-01-01", periods=700, freq="7h")


@pytest.mark.parametrize(
    ("trained", "given", "is_named"),
    [
        (HOURS, HOURS, False),
        (HOURS, HOURS.date, True),
        (HOURS, HOURS.floor("D"), True),
        (HOURS.date, HOURS.date, False),
        (HOURS.date, HOURS, False),
        (HOURS, HOURS[:1].repeat(700), False),  # as a busy log begins
    ],
)
def test_a_date_is_named_if_it_has_lost_its_time(trained, given, is_named):
    vwlite(f"{saved(TRAIN.assign(day=trained[:400]))} {ROLES} --date day --piecewise day -f m")
    said = vwlite(f"{saved(TEST.assign(day=given[400:]))} -t -i m").stderr
    assert (
        said.count("midnight or no time of day in the column day,")
        == said.count("first rows")
        == is_named
    )


def test_a_pipe_is_checked():
    train()
    assert SAID in vwlite_process("-t -i m", stdin=MISSPELT.to_csv(index=False)).stderr


def test_dicts_are_checked_as_they_come():
    train()
    workspace, rows = library.Workspace(i="m"), MISSPELT.to_dict("records")
    assert not said_by(lambda: list(map(workspace.predict, rows[:49])))
    assert len(said_by(lambda: list(map(workspace.predict, rows[49:])))) == 1


def test_a_new_workspace_is_checked_only_once_it_has_learned():
    workspace = library.Workspace(ROLES)
    assert not said_by(lambda: (workspace.predict(TRAIN), workspace.learn(TRAIN)))
    assert said_by(lambda: workspace.predict(MISSPELT))


def test_an_estimator_checks_each_frame():
    model = VWClassifier()
    assert not said_by(lambda: model.fit(TRAIN.drop(columns="y"), TRAIN.y))
    assert not said_by(lambda: model.predict(TEST.drop(columns="y")))
    assert said_by(lambda: model.predict(MISSPELT.drop(columns="y")))


@pytest.mark.parametrize("use", ["learn", "predict", "predict_table"])
def test_a_workspace_checks_each_large_batch_and_names_each_column_once(use):
    train()
    act = getattr(library.Workspace(i="m"), use)
    assert not said_by(lambda: [act(TEST) for _ in range(5)])
    assert [f"{SAID} member;" in each for each in said_by(lambda: act(MISSPELT))] == [True]
    both = MISSPELT.assign(member=TEST.member.str.upper(), city=TEST.city.str.upper())
    assert [f"{SAID} city;" in each for each in said_by(lambda: act(both))] == [True]


def test_an_estimator_that_learns_in_parts_checks_the_later_ones():
    def learn(rows):
        return said_by(lambda: model.partial_fit(rows.drop(columns="y"), rows.y, classes=[0, 1]))

    model = VWClassifier()
    assert not learn(TRAIN[:1]) + learn(TRAIN) + learn(TEST)
    assert said_by(lambda: model.predict(MISSPELT.drop(columns="y")))
    assert learn(MISSPELT)


def test_rows_that_are_predicted_and_then_learned_may_have_new_ids():
    train()
    workspace, rows = library.Workspace(i="m"), TEST.to_dict("records")
    rows += rows[:30]
    assert not said_by(lambda: [(workspace.predict(row), workspace.learn(row)) for row in rows])


@pytest.mark.parametrize("column", ["member", "size", "count", "day"])
@pytest.mark.parametrize("flags", ["", "--piecewise size,day", "--piecewise size --oaa 2"])
@pytest.mark.parametrize("empty_in_training", [0, 30])
def test_a_column_is_named_if_most_rows_lack_it_and_none_did(column, flags, empty_in_training):
    def filled(rows, empty):
        rows = rows.assign(count=rows.index, day=pd.to_datetime(rows.index, unit="D"))
        return saved(rows.assign(**{column: rows[column].mask(rows.index < empty)}))

    roles = "--bucket count --date day --mark_missing --coin"
    vwlite(f"{filled(TRAIN, empty_in_training)} {ROLES} {roles} {flags} -f m")
    assert "first rows" not in vwlite(f"{filled(TEST, 150)} -t -i m").stderr
    said = vwlite(f"{filled(TEST, 151)} -t -i m").stderr
    is_named = not empty_in_training
    assert said.count(f"no value in the column {column},") == said.count("first rows") == is_named


def test_the_daemon_checks_its_first_rows():
    train()
    with serving("-t -i m") as daemon:
        daemon.exchange(MISSPELT.to_json(orient="records", lines=True))
        assert daemon.log.count(f"{SAID} member;") == 1


@pytest.mark.parametrize(
    ("name", "roles"),
    [("amazon_access", "--label action"), ("avazu", "--label click --drop id")],
)
def test_real_rows_are_named_only_when_their_codes_are_respelled(name, roles):
    rows = pd.read_csv(real_data(f"{name}.csv.gz"), dtype=str)
    vwlite(f"{saved(rows[:-1000])} {roles} --categorical all -f m")
    assert SAID not in vwlite(f"{saved(rows[-1000:])} -t -i m").stderr
    last = rows.columns[-2]
    respelled = rows[-1000:].assign(**{last: rows[last] + ",0"})
    assert f"{SAID} {last.lower()};" in vwlite(f"{saved(respelled)} -t -i m").stderr
