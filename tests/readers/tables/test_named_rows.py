"""JSON Lines, dicts, frames and the daemon's JSON all predict as the CSV file does."""

import json
import pickle
import sqlite3
import warnings
from collections import namedtuple
from contextlib import closing
from dataclasses import make_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.daemon.daemons import serving
from tests.models import same_files
from tests.support import ROOT, assert_same_predictions, numbers, vwlite, write
from vwlite import DataError, UsageError, Workspace
from vwlite.core.buffer import Buffer
from vwlite.readers.tables.keyed_rows import JsonRows
from vwlite.readers.tables.keys import Keys
from vwlite.sklearn import VWRegressor

VISITS = ROOT / "data" / "visits.csv"
FRAME = pd.read_csv(VISITS)
ROWS = json.loads(FRAME.to_json(orient="records"))
ROLES = "--label clicked --drop id --bucket seen --cross site,ad --link logistic"
TEXTS = st.text(st.characters(exclude_categories=["Cs", "Zs"]))  # odd spaces become plain ones
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner),
    max_leaves=6,
)  # fmt: skip


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def expected():
    vwlite(f"{VISITS} {ROLES} -f m -p progressive")
    vwlite(f"{VISITS} -t -i m -p p")
    return numbers("p")[:, 0]


def from_sqlite(rows):
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame(rows).to_sql("visits", database, index=False)
        database.row_factory = sqlite3.Row
        return database.execute("SELECT * FROM visits").fetchall()


Visit, VisitTuple = (
    make_dataclass("Visit", list(FRAME)),
    namedtuple("VisitTuple", list(FRAME)[::-1]),
)
Pair = namedtuple("Pair", "first second")
ROW_OBJECTS = {
    "sqlite3": from_sqlite,
    "dataclass": lambda rows: [Visit(**row) for row in rows],
    "namedtuple": lambda rows: [VisitTuple(**row) for row in rows],
}


@pytest.mark.parametrize("kind", ROW_OBJECTS)
def test_rows_in_other_objects_are_read_as_dicts(kind, expected):
    rows, model = ROW_OBJECTS[kind](ROWS[:50]), Workspace(i="m")
    assert_same_predictions(model.predict(rows), expected[:50])
    assert_same_predictions(np.array([model.predict(row) for row in rows]), expected[:50])
    assert model.predict_table(rows[0]) == model.predict_table(ROWS[0])
    new = [Workspace(ROLES, quiet=True).learn(each) for each in (rows, ROWS[:50])]
    assert_same_predictions(*new)


@pytest.mark.parametrize("kind", [*ROW_OBJECTS, "dict"])
def test_an_estimator_matches_such_rows_by_name(kind):
    features = FRAME.drop(columns="clicked")
    model = VWRegressor(drop="id").fit(features, FRAME["seen"].fillna(0))
    rows = ROW_OBJECTS.get(kind, list)(ROWS[:50])
    assert_same_predictions(model.predict(rows), model.predict(features[:50]))


def test_an_estimator_takes_a_named_tuple_by_position_only_if_no_name_says_otherwise():
    X = pd.DataFrame({"First": [1.0, 2.0, 4.0], "Second": [5.0, 3.0, 0.0]})
    model = VWRegressor().fit(X, [1, 2, 3])
    for fields in "second first", "a b", "first other":
        order = ["Second", "First"] if fields.startswith("second") else list(X)
        rows = tuple(map(namedtuple("Row", fields)._make, X[order].to_numpy()))
        assert_same_predictions(model.predict(rows), model.predict(X))
    with pytest.warns(UserWarning, match="rows that lack the key second"):
        model.predict([{"first": 1, "second": 2}, {"first": 1}])


def test_arrows_reader_is_read_as_its_table(expected):
    reader = pa.Table.from_pandas(FRAME).to_reader(max_chunksize=100)
    assert_same_predictions(Workspace(i="m").predict(reader), expected)


def test_a_plain_enum_is_warned_of_and_one_of_strings_is_its_value(expected):
    row, model = ROWS[0], Workspace(i="m")
    plain, of_strings = (Enum("Site", {"a": row["site"]}, type=kind).a for kind in (None, str))
    with warnings.catch_warnings(action="error"):
        assert model.predict(row | {"site": of_strings, "id": plain}) == model.predict(row)
    with pytest.warns(UserWarning, match="site holds an Enum, which is read as 'Site.a'"):
        Workspace(i="m").predict(row | {"site": plain})


def test_an_object_that_holds_rows_is_not_one(expected):
    rows = {"__iter__": lambda self: iter(self.rows)}
    holders = make_dataclass("Rows", ["rows"], namespace=rows)(ROWS[:2]), Pair(*ROWS[:2])
    for holder in holders:
        assert_same_predictions(Workspace(i="m").predict(holder), expected[:2])
    assert len(Workspace(quiet=True).learn_many(Pair("1 | a", "2 | b"))) == 2


def split(line):
    return JsonRows(Keys(["a"]), b"\0", Buffer(line + b"\n"))


@given(VALUES, st.booleans())
def test_a_value_is_read_as_python_reads_it(value, is_ascii):
    rows = split(json.dumps({"b": value, "a": value}, ensure_ascii=is_ascii).encode())
    cell = rows.columns([0])[0][0]
    if isinstance(value, str):
        assert cell.strip() == value.strip()
    else:
        assert json.loads(cell or "null") == value


@given(VALUES, st.integers(0, 99), st.sampled_from([*'{}[]",:\\0-e. u', ""]))
def test_a_line_is_refused_just_when_python_refuses_it(value, at, inserted):
    text = json.dumps({"b": value})
    at %= len(text)
    text = text[:at] + inserted + text[at + 1 :]
    try:
        is_sound = isinstance(json.loads(text), dict)
    except ValueError:
        is_sound = False
    assert len(split(text.encode())) == is_sound


def test_json_lines_train_as_the_csv_does(expected):
    vwlite(f"{write('d.jsonl', as_lines(ROWS))} {ROLES} -f json.model")
    assert same_files("json.model", "m")
    reordered = [{key.upper(): row[key] for key in reversed(row)} for row in ROWS]
    vwlite(f"{write('other', as_lines(reordered))} --json -t -i m -p json.p")
    assert same_files("json.p", "p")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"y": 1, "x": [1]}', "holds a list"),
        ('{"y": 1, "x": 1, "x": 2}', "twice"),
        ('[{"y": 1}]', "one object on each line"),
        ('{"y": 1,', "within the object"),
        ('{"y": 1, "z": ' + "[" * 100_000, "nesting"),
    ],
    ids=range(5),
)
def test_a_bad_line_of_a_file_is_named(line, words):
    write("d.jsonl", '{"y": 1, "x": 2}\n' + line)
    said = vwlite("d.jsonl --label y --drop all --numeric x", status=1).stderr
    assert "d.jsonl:2:" in said
    assert words in said


def test_a_file_whose_rows_lack_a_key_says_so():
    write("d.jsonl", '{"y": 1, "x": 2}\n{"y": 1}\n')
    assert "rows that lack the key x" in vwlite("d.jsonl --label y").stderr


def test_a_workspace_predicts_every_form_alike(expected):
    model = Workspace(i="m", t=True)
    for rows in (ROWS, iter(ROWS), FRAME, pl.read_csv(VISITS), FRAME.to_dict("records")):
        assert_same_predictions(model.predict(rows), expected)
    assert model.predict(ROWS[7]) == pytest.approx(expected[7], abs=1e-6)
    words = np.where(expected > 0.5, "yes", "no")
    assert model.predict_table(ROWS[7]) == {
        "prediction": words[7],
        "probability": model.predict(ROWS[7]),
    }
    assert [each["prediction"] for each in model.predict_table(ROWS)] == list(words)
    table = model.predict_table(FRAME[5:9])
    assert table["prediction"].to_dict() == dict(enumerate(words[5:9], 5))
    assert list(Workspace(i="m", t=True, binary=True).predict(FRAME)) == list(words)


@pytest.mark.parametrize("rows", [ROWS, FRAME], ids=["dicts", "frame"])
def test_a_workspace_learns_as_the_command_does(expected, rows):
    model = pickle.loads(pickle.dumps(Workspace(ROLES)))
    found = [*model.learn(rows[:1000]), *model.learn(rows[1000:-1])]
    model.learn(ROWS[-1])
    assert_same_predictions(np.array(found), numbers("progressive")[:-1, 0])
    assert_same_predictions(model.predict(rows), expected)


@pytest.mark.parametrize(
    ("values", "role"),
    [
        ([Decimal("1.50"), Decimal("100.00"), Decimal("-0.00")], "categorical"),
        (pd.to_timedelta([1500, 60_000, None], "ms"), ""),
        (pd.to_timedelta([1500, 2000, None], "ms"), "numeric"),
        (pd.PeriodIndex(["2024-01", "2024-02", None], freq="M"), ""),
    ],
    ids=["decimals", "durations", "seconds", "months"],
)
def test_a_typed_value_means_the_same_in_a_frame_and_a_dict(values, role):
    frame = pd.DataFrame({"c": list(values) * 50, "y": [1, -1, 0.5] * 50})
    forms = [frame, frame.to_dict("records"), pa.Table.from_pandas(frame)]
    forms += [] if frame["c"].dtype == "period[M]" else [forms[2].to_pylist()]
    found = []
    for learned in forms:
        model = Workspace(label="y", **{role: "c"} if role else {})
        model.learn(learned)
        found += [model.predict(rows)[:3].tolist() for rows in forms]
    assert all(each == found[0] for each in found)
    assert len(set(found[0])) == 3
    assert model.predict({"c": frame["c"].to_numpy()[0]}) == found[0][0]


@pytest.mark.parametrize("missing", ["", "--missing none"])
def test_decimal_commas_in_strings_leave_true_numbers_as_they_are(missing):
    plain = [{"y": at % 5, "a": at / 4, "b": 1.125 + at} for at in range(40)]
    mixed = [row | {"a": f"{row['a']:.2f}".replace(".", ",")} for row in plain]
    vwlite(f"{write('plain.jsonl', as_lines(plain))} --label y --numeric a {missing} -f m")
    run = "-t -i m --with_columns a,b --predictions_table"
    vwlite(f"plain.jsonl {run} plain.csv")
    vwlite(f"{write('mixed.jsonl', as_lines(mixed))} {run} mixed.csv")
    table = pd.read_csv("plain.csv")
    pd.testing.assert_frame_equal(pd.read_csv("mixed.csv"), table)

    with pytest.raises(DataError, match="give decimal_comma=True"):
        Workspace(i="m").predict(mixed)
    model = pickle.loads(pickle.dumps(Workspace(i="m", decimal_comma=True)))
    for kind in (float, np.float32, Decimal):
        rows = [row | {"b": kind(row["b"])} for row in mixed]
        assert_same_predictions(model.predict(rows), table["prediction"])
    assert model.predict({"a": 0, "b": Decimal("1.2E-7")}) == model.predict({"a": 0, "b": 1.2e-7})
    with serving("-t -i m --decimal_comma") as daemon:
        answers = daemon.exchange(as_lines(mixed)).splitlines()
    served = np.array([json.loads(answer)["prediction"] for answer in answers])
    assert_same_predictions(served, table["prediction"])


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        *((np.int64(7), 7), (np.float32(1.5), 1.5), (np.float64("nan"), None), ("7", "7")),
        *((False, False), (np.True_, True), (date(2024, 3, 1), "2024-03-01")),
        (Decimal("12345678901234567.80"), "12345678901234567.80"),
    ],
)
def test_a_kept_value_comes_back_as_json_would_have_it(expected, value, kept):
    answer = Workspace(i="m", with_columns="id").predict_table(ROWS[0] | {"id": value})
    assert (answer["id"], type(answer["id"])) == (kept, type(kept))


@pytest.mark.parametrize("code", np.typecodes["AllInteger"])
def test_a_numpy_integer_means_what_a_python_one_does(expected, code):
    model, limits = Workspace(i="m", with_columns="id"), np.iinfo(code)
    for value in (limits.min, 3, limits.max):
        plain, typed = (
            model.predict_table(ROWS[0] | dict.fromkeys(["id", "site", "seen"], each))
            for each in (value, limits.dtype.type(value))
        )
        assert typed == plain
        assert typed["id"] == value


def test_periods_for_a_model_of_their_text_are_warned_of():
    months = pd.DataFrame({"c": pd.PeriodIndex(["2024-01", "2024-02"], freq="M"), "y": [1, 2]})
    months.to_csv("d.csv", index=False)
    with pytest.warns(UserWarning, match="c holds durations or periods"):
        Workspace(d="d.csv", label="y").predict(months)


def test_keys_from_0_are_refused_by_a_model_of_a_table_without_a_header():
    write("d.csv", "1,2,3\n2,1,0\n")
    vwlite("d.csv --no_header --label 3 -f m")
    model, frame = Workspace(i="m", t=True), pd.read_csv("d.csv", header=None)
    with pytest.raises(DataError, match="numbered from 1"):
        model.predict(frame.to_dict("records"))
    assert model.predict({1: 1, "2": 2}) == model.predict(frame)[0]
    with serving("-t -i m") as daemon:
        client = daemon.connect()
        for _ in range(5):  # by when the key is among those that are looked up without Python
            assert "numbered from 1" in client.ask('{"0": 1, "1": 2, "2": 3}')
        assert "prediction" in client.ask('{"1": 1, "2": 2}')


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
@pytest.mark.parametrize("drop", ["", "--drop 4"])
def test_pandas_numbers_without_the_column_0_are_not_taken_for_positions_from_1(library, drop):
    write("d.csv", "1,2,3,7\n2,1,0,8\n5,0,4,9\n")
    vwlite(f"d.csv --no_header --label 1 {drop} -f m")
    vwlite("d.csv -t -i m -p p")
    features = library(pd.read_csv("d.csv", header=None).drop(columns=0))
    for model in (Workspace(i="m"), VWRegressor.load("m")):
        with warnings.catch_warnings(record=True, action="always") as caught:
            assert_same_predictions(model.predict(features), numbers("p")[:, 0])
        assert any("if they count from 1" in str(each.message) for each in caught) == bool(drop)


def test_a_new_key_is_warned_of_once_and_only_in_learning():
    model = Workspace(label="y", drop="id")
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.learn({"id": 1, "x": 1, "y": 1})
        model.predict({"x": 1, "w": 1})
        model.learn([{"x": 1, "y": 1, "Z": 1, "ID": 2}, {"x": 1, "y": 1, "v": 1}])
    assert [str(each.message)[:27] for each in caught] == ["a row has the new column z,"]


def test_a_kept_column_that_neither_the_model_nor_a_row_has_is_warned_of_once(expected):
    model = Workspace(i="m", with_columns="idd,clicked,request")
    row = {key: value for key, value in ROWS[0].items() if key != "clicked"} | {"request": 1}
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert [model.predict_table(row)["idd"] for _ in range(2)] == [None, None]
    assert [str(each.message)[:24] for each in caught] == ["a row has no column idd "]


def test_a_key_may_change_its_case_from_row_to_row(expected):
    rows = [
        {(key.upper() if at % 2 else key): row[key] for key in row} for at, row in enumerate(ROWS)
    ]
    vwlite(f"{write('d.jsonl', as_lines(rows))} {ROLES} -f json.model")
    assert same_files("json.model", "m")
    both = write("both.jsonl", '{"y": 1, "t": 1, "T": 2}\n')
    assert "differ only in case" in vwlite(f"{both} --label y", status=1).stderr
    write("mixed.jsonl", as_lines([rows[0] | {"k": 1, "K": 2}, *rows[1:]]))
    vwlite("mixed.jsonl -t -i m -p mixed.p")
    assert same_files("mixed.p", "p")


def test_a_series_is_one_row_unless_it_holds_rows(expected):
    model = Workspace(i="m", t=True)
    assert model.predict(FRAME.iloc[7]) == model.predict(ROWS[7])
    assert_same_predictions(model.predict(pd.Series(ROWS)), expected)
    model = Workspace(label="y", categorical="id")
    with pytest.warns(UserWarning, match="may have rounded an id"):
        model.learn(pd.DataFrame({"id": [2**60 + 1], "y": [0.5]}).iloc[0])
    with pytest.raises(DataError, match=r"collect\(\)"):
        model.predict(pl.scan_csv(VISITS))


def test_a_workspace_names_what_a_row_lacks(expected):
    model = Workspace(i="m")
    with pytest.raises(DataError, match="row 1: the row has no column ad, seen"):
        model.predict([ROWS[0], {"site": "news", "device": None, "add": "shoes"}])
    with pytest.raises(DataError, match="no column clicked"):
        model.learn({key: value for key, value in ROWS[0].items() if key != "clicked"})
    with pytest.raises(DataError, match="no column site"):
        model.predict(FRAME.drop(columns="site"))
    with pytest.raises(UsageError, match="add vw_text=True"):
        model.predict("|site site=news")
    with pytest.raises(UsageError, match="need a table's model"):
        Workspace().predict(ROWS[0])


def test_a_line_with_an_unknown_namespace_is_warned_of(expected):
    with pytest.warns(UserWarning, match="the namespace 'Site'"):
        Workspace(i="m", vw_text=True).predict("|Site site=news |ad ad=shoes")
    assert "'sight'" in vwlite(f"-t -i m {write('d.vw', '|sight a')}").stderr
    assert "no such column" not in vwlite(f"-t -i m {write('d.vw', '|site a')}").stderr


@pytest.mark.parametrize("columns", ["all", "1-3", "id,4"])
def test_all_and_positions_keep_what_they_do_from_the_models_file(expected, columns):
    vwlite(f"{VISITS} -t -i m --with_columns {columns} --predictions_table t.csv")
    table, model = pd.read_csv("t.csv"), Workspace(i="m", with_columns=columns)
    table, unlabelled = (
        table.drop(columns="clicked", errors="ignore"),
        FRAME.drop(columns="clicked"),
    )
    for answers in (model.predict_table(unlabelled), pd.DataFrame(model.predict_table(ROWS))):
        assert list(answers) == list(table)
        assert cells_but_the_probability(answers) == cells_but_the_probability(table)


def cells_but_the_probability(frame):
    return frame.drop(columns="probability").astype(object).fillna("").to_numpy().tolist()


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frames_kept_columns_come_back_as_they_were(expected, library):
    key = pd.array([2**60 + 1, None], "Int64") if library is pd else [2**60 + 1, None]
    own = {"key": key, "code": ["AB ", ""], "day": [date(2024, 3, 1), None]}
    frame = library.DataFrame({**FRAME.head(2).to_dict("list"), **own})
    kept = ["seen", *own]
    answers = Workspace(i="m", with_columns=",".join(kept)).predict_table(frame)
    assert answers[kept].equals(frame[kept])


def test_a_kept_key_is_spelled_as_it_was_asked_for(expected):
    answer = Workspace(i="m", with_columns="ID,requestId").predict_table(ROWS[0] | {"requestId": 7})
    assert (answer["ID"], answer["requestId"]) == ("v1", 7)


def test_all_keeps_the_columns_of_a_new_models_first_rows():
    model = Workspace(label="y", drop="id", with_columns="all")
    model.learn([{"id": "e", "y": 2, "a": "p"}, {"id": "f", "y": 3, "a": "q"}])
    answer = pickle.loads(pickle.dumps(model)).predict_table({"id": "g", "a": "q"})
    assert answer == {"id": "g", "a": "q", "prediction": answer["prediction"]}


@pytest.mark.parametrize("columns", ["id", "id,2-3"])
def test_the_daemon_answers_with_the_columns_of_the_table(expected, columns):
    options = f"-t -i m --with_columns {columns}"
    vwlite(f"{VISITS} {options} --predictions_table t.jsonl")
    with serving(options) as daemon:
        assert daemon.exchange(as_lines(ROWS)) == Path("t.jsonl").read_text()
        client = daemon.connect()
        assert "no column ad" in json.loads(client.ask('{"site": "news"}'))["error"]
        assert "not a JSON object" in json.loads(client.ask("|site news"))["error"]
        assert json.loads(client.ask(json.dumps(ROWS[0] | {"id": 12})))["id"] == 12


def test_the_daemon_learns_from_rows_that_have_a_label(expected):
    vwlite(f"{VISITS} -i m -f twice")
    with serving("-i m -f served") as daemon:
        daemon.exchange(as_lines(ROWS) + "save\n")
        vwlite(f"{VISITS} -t -i served -p served.p")
    vwlite(f"{VISITS} -t -i twice -p twice.p")
    assert same_files("served.p", "twice.p")
