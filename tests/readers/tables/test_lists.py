"""A list in JSON Lines, Parquet, a frame or a dict means what its items do in a CSV file."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.models import same_files
from tests.support import vwlite, write
from vwlite import DataError, Workspace
from vwlite.core.buffer import Buffer
from vwlite.readers.tables.arrow_cells import cells_of
from vwlite.readers.tables.keyed_rows import OPTIONAL, TAKES_LISTS, DictRows, JsonRows
from vwlite.readers.tables.keys import Keys
from vwlite.readers.tables.table import ReadAs
from vwlite.readers.tokens.labels import listed_words

OPTIONS = "--label tags --text words --multilabel_oaa 4 --loss_function logistic"
NAMES = st.text("ab é😀'\",;|[]\\u0", min_size=1).map(str.strip)


def some_rows(classes):
    draw = random.Random(0)
    rows = []
    for _ in range(200):
        tags = sorted(draw.sample(classes, draw.randrange(3)))
        words = [f"wörd{classes.index(tag)}" for tag in tags] + [f"two\nw{draw.randrange(9)}"]
        rows.append({"tags": tags, "words": words})
    rows += [{"tags": classes[:1], "words": none} for none in (None, [])]
    return [*rows, {"tags": None, "words": ["a"]}]


@pytest.fixture(params=[["café", "red hat", "b", "c"], [0, 1, 2, 3]], ids=["words", "numbers"])
def rows(request):
    rows = some_rows(request.param)
    plain = [
        {
            "tags": ";".join(map(str, row["tags"])) or "[]" if row["tags"] is not None else "",
            "words": " ".join(row["words"] or []),
        }
        for row in rows
    ]
    pd.DataFrame(plain).to_csv("plain.csv", index=False)
    vwlite(f"plain.csv {OPTIONS} -f plain.model")
    return rows


def as_json(rows):
    return write("d.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), "d.parquet", row_group_size=70)
    return "d.parquet"


def as_csv_of_arrays(rows):
    pd.read_parquet(as_parquet(rows))[["tags"]].assign(
        words=[" ".join(row["words"] or []) for row in rows]
    ).to_csv("d.csv", index=False)
    return "d.csv"


@pytest.mark.parametrize("save", [as_json, as_parquet, as_csv_of_arrays])
def test_a_file_of_lists_trains_as_plain_text_does(rows, save):
    vwlite(f"{save(rows)} {OPTIONS} -f m")
    assert same_files("m", "plain.model")


def holding(kind):
    return lambda rows: [
        {"tags": row["tags"] and kind(row["tags"]), "words": row["words"] and tuple(row["words"])}
        for row in rows
    ]


@pytest.mark.parametrize(
    "convert",
    [list, holding(set), holding(np.array), pd.DataFrame, pl.DataFrame, pa.Table.from_pylist],
)
def test_rows_with_lists_are_learned_as_plain_text_is(rows, convert):
    vwlite("plain.csv -t -i plain.model -r expected")
    model = Workspace(f"{OPTIONS} --quiet")
    model.learn(convert(rows))
    model.save("m")
    vwlite("plain.csv -t -i m -r found")
    assert same_files("found", "expected")


@given(st.lists(st.none() | st.lists(st.none() | NAMES, max_size=3), min_size=2, max_size=4))
def test_every_table_gives_back_the_items_of_a_list(lists):
    keys, uses = Keys(["a"]), bytes([OPTIONAL | TAKES_LISTS])
    rows = [{"a": each} for each in lists[1:]]
    text = "".join(json.dumps(row) + "\n" for row in rows).encode()
    column = pa.array(lists, pa.list_(pa.string())).slice(1)
    expected = [[name for name in each or [] if name] for each in lists[1:]]
    for cells in (
        JsonRows(keys, uses, Buffer(text)).columns([0])[0],
        DictRows(keys, uses, rows).columns([0])[0],
        cells_of(column, ReadAs(as_numbers=False, takes_lists=True)),
    ):
        assert [listed_words(cells[at]) for at in range(len(rows))] == expected
        found = [json.loads(cells[at] or "null") for at in range(len(rows))]
        assert found == [each and [name for name in each if name is not None] for each in lists[1:]]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("['a' 'b c'\n 'd']", ["a", "b c", "d"]),
        ("['Food, Drink', \"kids' toys\"]", ["Food, Drink", "kids' toys"]),
        ("[ a , b;c|d ]", ["a", "b", "c", "d"]),
        ("rock 'n' roll, '90s", ["rock 'n' roll", "90s"]),
        ("'70s, '80s, rockin'", ["70s", "80s", "rockin"]),
        ("['', ' a ']", ["a"]),
        (r'["caf\u00e9 \ud83d\ude00", "a\"b\\", null]', ["café 😀", 'a"b\\']),
        (r"['it\'s', None, 'None', nan]", ["it's", "None"]),
        ("[None 'a' None None]", ["a"]),
        ("None; TRUE; 7.0; 7.5", ["None", "true", "7", "7.5"]),
        ("[0. 12.]", ["0", "12"]),
        ("('a', 'b')", ["a", "b"]),
        ("(a) b, c (d)", ["(a) b", "c (d)"]),
        ('{a,"b c",NULL}', ["a", "b c"]),
        ("[OC];[NSFW]", ["OC", "NSFW"]),
        ("['open, b]", ["open, b"]),
    ],
)
def test_the_items_of_a_cell(cell, names):
    assert listed_words(cell) == names


@pytest.mark.parametrize("save", [as_json, as_parquet])
@pytest.mark.parametrize(
    ("options", "advice"),
    [("--text words", "--multilabel_oaa"), ("--multilabel_oaa 4", "a column of --text")],
)
def test_a_list_in_another_role_is_refused_with_the_option_that_takes_one(save, options, advice):
    result = vwlite(f"{save(some_rows(list('abcd')))} --label tags {options}", status=None)
    assert result.status
    assert advice in result.stderr


@pytest.mark.parametrize("convert", [list, pd.DataFrame])
@pytest.mark.parametrize("words", [[["a"]], [{"a": 1}]])
def test_a_list_within_a_list_is_refused(convert, words):
    rows = [{"tags": ["a"], "words": words}]
    with pytest.raises(DataError, match=r"words.* holds"):
        Workspace(f"{OPTIONS} --quiet").learn(convert(rows))
    assert "words holds" in vwlite(f"{as_json(rows)} {OPTIONS}", status=1).stderr


def test_a_list_is_kept_from_parquet_as_text(rows):
    vwlite(f"{as_parquet(rows)} -t -i plain.model --predictions_table t.jsonl --with_columns tags")
    kept = [json.loads(line)["tags"] for line in Path("t.jsonl").read_text().splitlines()]
    assert [each and json.loads(each) for each in kept] == [row["tags"] for row in rows]


@pytest.mark.parametrize(
    "items", [[0.0, 2.0, float("nan")], [True, False], ["a", 1, None], ["1", "2"]]
)
def test_items_are_spelled_alike_by_every_route(items):
    rows = [{"tags": items[at:], "words": items[: at + 1]} for at in range(2)] * 9
    frame = pd.DataFrame([*rows, {"tags": items, "words": ""}])
    rows = frame.to_dict("records")
    models = [Workspace(OPTIONS, probabilities=True) for _ in range(2)]
    models[0].learn(frame)
    models[1].learn(rows)
    models.append(Workspace(OPTIONS, probabilities=True, d=as_json(rows)))
    for model in models:
        assert model.classes == models[0].classes
        assert np.array_equal(model.predict(frame), models[0].predict(rows))


def test_a_frames_sets_are_sorted():
    model = Workspace(OPTIONS)
    model.learn(pd.DataFrame({"tags": [set("dbca")], "words": [frozenset("ab")]}))
    assert model.classes == ["a", "b", "c", "d"]


def test_a_kept_list_or_object_comes_back_as_one():
    row = {"tags": ['a"b', "c"], "words": ["w"], "extra": {"k": [1, None]}}
    options = f"{OPTIONS} --drop extra --with_columns all"
    vwlite(f"{as_json([row])} {options} --predictions_table t.jsonl -f m")
    assert json.loads(Path("t.jsonl").read_text()).items() >= row.items()
    model = Workspace(i="m", with_columns="tags,words,extra")
    assert model.predict_table(row | {"extra": {"k": np.array([1, None])}}).items() >= row.items()
