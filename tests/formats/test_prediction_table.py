"""--predictions_table, against -p and against pandas' reading of what it writes."""

import csv
import itertools
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.special import expit, softmax
from xopen import xopen

from tests.support import ROOT, assert_same_predictions, numbers, vwlite, vwlite_process, write
from vwlite.formats.tables import parquet
from vwlite.formats.tables.text_writers import PART_CELLS

VISITS, TEST = ROOT / "data" / "visits.csv", ROOT / "data" / "visits_test.csv"


def read(path):
    if ".parquet" in path:
        return pd.read_parquet(path)
    if ".jsonl" in path:
        with xopen(path) as file:
            return pd.read_json(file, lines=True)
    return pd.read_csv(path, sep="\t" if ".tsv" in path else ",")


@pytest.mark.parametrize(
    "suffix", ["csv", "tsv", "jsonl", "parquet", "csv.gz", "tsv.xz", "csv.bz2", "jsonl.zst"]
)
def test_two_words_have_their_word_their_probability_and_the_kept_columns(suffix):
    vwlite(f"{VISITS} --label clicked --drop id --cross site,ad -f m")
    vwlite(f"{TEST} -t -i m -p p --predictions_table t.{suffix} --with_columns id,seen,clicked")
    table, scores, source = read(f"t.{suffix}"), numbers("p")[:, 0], pd.read_csv(TEST)
    assert list(table) == ["id", "seen", "clicked", "prediction", "probability"]
    assert table.iloc[:, :3].to_numpy().tolist() == source[list(table)[:3]].to_numpy().tolist()
    assert list(table["prediction"]) == list(np.where(scores > 0, "yes", "no"))
    assert_same_predictions(table["probability"].to_numpy(), expit(scores))


@pytest.mark.parametrize("negative", ["0", "-1"])
def test_two_numbers_keep_their_spelling(negative):
    write("d.csv", "y,x\n" + f"1,a\n{negative},b\n" * 20)
    vwlite("d.csv --label y --loss_function logistic -f m")
    vwlite(f"{write('new.csv', 'x' + chr(10) + 'b' + chr(10) + 'a')} -t -i m --predictions_table t")
    assert list(read("t")["prediction"]) == [int(negative), 1]


@pytest.mark.parametrize("flags", ["--multinomial", "--loss_function logistic"])
def test_the_top_classes_are_those_of_the_probabilities(flags):
    tickets = ROOT / "data" / "tickets.csv"
    vwlite(f"{tickets} --label topic --text message --oaa 3 {flags} -f m")
    vwlite(f"{tickets} -t -i m --probabilities -p p --predictions_table t.csv --top_classes 2")
    table, probabilities = read("t.csv"), numbers("p")
    words = np.array([each.split(":")[0] for each in Path("p").read_text().split()[:3]])
    order = np.argsort(-probabilities, kind="stable")
    assert list(table["prediction"]) == list(table["class_1"]) == list(words[order[:, 0]])
    assert list(table["class_2"]) == list(words[order[:, 1]])
    expected = np.take_along_axis(probabilities, order[:, :2], 1)
    assert_same_predictions(table[["probability_1", "probability_2"]].to_numpy(), expected)


@pytest.mark.parametrize("classes", [3, 8, 77, 150])
@pytest.mark.parametrize(
    ("flags", "shares_of"),
    [
        ("--multinomial", lambda scores: softmax(scores, axis=1)),
        ("--loss_function logistic", expit),
        ("", lambda scores: np.clip((scores + 1) / 2, 0, 1)),
    ],
)
def test_every_class_is_ranked_by_its_score_in_every_build(classes, flags, shares_of):
    rng = random.Random(classes)
    labels = [rng.randint(1, classes) for _ in range(300)]
    write("d", "".join(f"{each} | a{each} b{rng.randrange(9)}\n" for each in labels))
    vwlite(f"-d d --oaa {classes} --noconstant {flags} -f m")
    write("new", "| unseen\n" + "".join(f"| a{each}:{rng.randint(1, 60)} b1\n" for each in labels))
    run = f"-d new -t -i m --top_classes {classes} --predictions_table"
    vwlite(f"{run} t.csv --scores -p p")
    for build in ("avx2", "off"):
        vwlite_process(f"{run} other.csv", env={"VWLITE_SIMD": build})
        assert Path("t.csv").read_text() == Path("other.csv").read_text()

    table, scores = read("t.csv"), numbers("p")
    order = table.filter(like="class_").to_numpy() - 1
    for count in (1, 2, 3):  # for which later classes may be passed over unsorted
        vwlite(f"-d new -t -i m --top_classes {count} --predictions_table few.csv")
        pd.testing.assert_frame_equal(read("few.csv"), table.iloc[:, : 1 + 2 * count])
    assert (np.sort(order) == np.arange(classes)).all()
    assert list(order[0]) == list(range(classes))  # equal scores keep the classes' order
    assert (np.diff(np.take_along_axis(scores, order, 1)) <= 0).all()
    shares = np.take_along_axis(shares_of(scores), order, 1)
    shares[shares.sum(1) == 0] = 1
    expected = shares / shares.sum(1, keepdims=True)
    assert_same_predictions(table.filter(like="probability_").to_numpy(), expected)


@pytest.mark.parametrize("classes", [128, 129, 700])
@pytest.mark.parametrize("count", [16, 17, 64, 128])
def test_many_top_classes_with_ties_are_in_the_order_of_a_stable_sort(classes, count):
    rng = np.random.default_rng(classes + count)
    labels = rng.integers(1, classes + 1, 300)
    write("d", "".join(f"{each} | a{each % 3}\n" for each in labels))
    # Every score is a multiple of the rate, so many are equal and the rest differ in print.
    vwlite(f"-d d --oaa {classes} --sgd --power_t 0 -l {2**-10} --loss_function hinge -f m")
    values = rng.integers(-5, 6, (21, 3))
    write("new", "".join("| a0:{} a1:{} a2:{}\n".format(*row) for row in values))
    vwlite(f"-d new -t -i m --scores -p p --top_classes {count} --predictions_table t.csv")
    expected = np.argsort(-numbers("p"), kind="stable")[:, :count]
    assert (read("t.csv").filter(like="class_").to_numpy() - 1).tolist() == expected.tolist()


@pytest.mark.parametrize("flags", ["--standardize_label", "--loss_function poisson --link poisson"])
def test_a_number_is_in_the_labels_units(flags):
    vwlite(f"{VISITS} --label seen --drop id {flags} -l 0.01 -f m")
    vwlite(f"{TEST} -t -i m -p p --predictions_table t.csv")
    assert_same_predictions(read("t.csv")[["prediction"]].to_numpy(), numbers("p"))


@pytest.mark.parametrize("build", ["", "avx2", "off"])
def test_numbers_are_printed_as_printf_does_in_every_build(build):
    rng = np.random.default_rng(0)
    short = [digits * 10.0**-power for digits in (1, 1.5, 1.25, 1.00001) for power in range(20)]
    edges = np.float32([*short, 0.999999, 0.9999995, 0.09999995, 9.999995e-5, 9.999995e-10])
    near = [np.nextafter(edges, np.float32(side)) for side in (0, 2)]
    signed = rng.choice([-1, 1, 1, 1], 5000) * 10 ** rng.uniform(-19, 3, 5000)
    scores = rng.permutation(np.float32([0, *edges, *near[0], *near[1], *signed])).tolist()
    write("d", "".join(f"0 0 {score!r} |\n" for score in scores))  # a base is then the prediction
    flags = "--min_prediction -1e9 --max_prediction 1e9 --predictions_table t.csv"
    vwlite_process(f"-t -d d {flags}", env={"VWLITE_SIMD": build})
    expected = [f"{x:g}" if abs(x) < 0.1 or x == int(x) else f"{x:.6f}" for x in scores]
    assert [row.rpartition(",")[2] for row in Path("t.csv").read_text().split()[1:]] == expected


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.jsonl", "t.jsonl.zst"])
def test_text_that_is_written_in_many_parts_has_every_row_in_order(name):
    rows = np.arange(3 * PART_CELLS)
    write("d", "".join(f"0 0 {row / len(rows)} r{row}|\n" for row in rows))
    vwlite(f"-t -d d --max_prediction 1 --with_columns tag --predictions_table {name}")
    table = read(name)
    assert list(table["tag"]) == [f"r{row}" for row in rows]
    np.testing.assert_allclose(table["prediction"], rows / len(rows), atol=1e-6)


def test_a_name_that_is_only_a_suffix_is_compressed_too():
    vwlite(f"{VISITS} --label clicked --predictions_table .gz")
    assert pd.read_csv(".gz", compression="gzip").shape == (2000, 2)


def test_a_skipped_row_keeps_its_place():
    write("d.csv", "y,id,x\n1,a,1\n1,b,oops\n2,c,3\n")
    flags = "--label y --drop id --numeric x --skip_bad_lines --with_columns id"
    vwlite(f"d.csv {flags} --predictions_table t.csv")
    table = read("t.csv")
    assert list(table["id"]) == ["a", "b", "c"]
    assert list(table["prediction"].isna()) == [False, True, False]


@pytest.mark.parametrize("kept", ["", "--with_columns id,y"])
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("classes", ["red,green,blue", "-7,0,123456789012", "12345678,5,60"])
def test_skipped_rows_leave_their_top_classes_empty_and_the_others_in_place(classes, suffix, kept):
    rng = random.Random(0)
    rows = [(rng.choice(classes.split(",")), rng.random() < 0.2) for _ in range(300)]
    lines = [f"{y},r{at},{y},{'oops' if is_bad else 1}\n" for at, (y, is_bad) in enumerate(rows)]
    flags = "--label y --drop id --categorical hint --numeric x --skip_bad_lines"
    write("d.csv", "".join(["y,id,hint,x\n", *lines]))
    vwlite(f"d.csv {flags} --oaa 3 --named_labels={classes} --multinomial -f m")
    vwlite(f"d.csv -t -i m --skip_bad_lines {kept} --top_classes 3 --predictions_table t.{suffix}")
    load = {"csv": pl.read_csv, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}[suffix]
    found = load(f"t.{suffix}").drop("id", "y", strict=False).rows()
    for (y, is_bad), (winner, *ranked) in zip(rows, found, strict=True):
        if is_bad:
            assert {winner, *ranked} == {None}
        else:
            assert str(winner) == str(ranked[0]) == y
            assert {*map(str, ranked[::2])} == {*classes.split(",")}
            assert sum(ranked[1::2]) == pytest.approx(1, abs=2e-6)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_an_event_with_few_actions_leaves_the_later_ranks_empty(suffix):
    counts = [3, 1, 4, 2, 1, 3]
    write("d", "\n".join("".join(f"| a{at}\n" for at in range(count)) for count in counts))
    vwlite(f"-t -d d --cb_explore_adf --top_classes 3 --predictions_table t.{suffix}")
    table, is_filled = read(f"t.{suffix}"), np.arange(3) < np.array(counts)[:, None]
    assert (table.filter(like="class_").notna().to_numpy() == is_filled).all()
    expected = np.where(is_filled, 1 / np.array(counts)[:, None], np.nan)  # as none is better
    np.testing.assert_allclose(table.filter(like="probability_"), expected, atol=1e-6)


def test_formulas_stay_text_and_numbers_stay_numbers():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", '=HYPERLINK("x","y")', "--", "-1e", "-.e1"]
    plain = [
        "-",
        "-5",
        "+1.5",
        "-1e-3",
        "-3,5",
        "-10%",
        "a=b",
        'say "hi", twice',
        "two\nlines",
        "007",
    ]
    pd.DataFrame({"y": 1, "=note": formulas + plain}).to_csv("d.csv", index=False)
    vwlite("d.csv --label y --categorical =note --predictions_table t.csv --with_columns =note")
    with open("t.csv", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == [*(f"'{each}" for each in ["=note", *formulas]), *plain]


def test_any_text_comes_back_from_json_and_parquet():
    rng = random.Random(0)
    texts = ["x" + "".join(rng.choices('ab,"\\\n\t\x01é猫=', k=9)) + "x" for _ in range(200)]
    pd.DataFrame({"y": 1, "note": texts}).to_csv("d.csv", index=False)
    for name in ("t.jsonl", "t.parquet"):
        vwlite(f"d.csv --label y --drop note --predictions_table {name} --with_columns note")
        assert list(read(name)["note"]) == texts


@pytest.mark.parametrize("special", [*',;"\\\n\t\x01é', ""])
def test_a_special_character_is_found_at_any_place_in_a_cell(special):
    texts = [
        "x" * before + special + "y" * after for before in range(1, 19) for after in (1, 7, 17)
    ]
    pd.DataFrame({"y": 1, "note": texts, "next": ",'\"é"}).to_csv("d.csv", index=False)
    run = "d.csv --label y --drop note,next --with_columns note,next --predictions_table"
    for name in ("t.csv", "t.tsv", "t.jsonl", "t.parquet"):
        vwlite(f"{run} {name}")
        assert list(read(name)["note"]) == texts
    is_quoted = special not in ("\\", "é", "")
    assert Path("t.csv").read_text().count('\n"x') == len(texts) * is_quoted


def test_a_plain_number_keeps_its_spelling_and_in_parquet_its_nearest_double():
    rng = random.Random(0)
    values = [rng.uniform(-1, 1) * 10 ** rng.randint(-3, 18) for _ in range(3000)]
    texts = [f"{value:.{rng.randint(0, 20)}{rng.choice('fffe')}}" for value in values]
    cells = [*texts, "+5", "007", '"$1,200"', "NA"]
    write("d.csv", "y,x\n" + "".join(f"1,{cell}\n" for cell in cells))
    for name in ("t.csv", "t.parquet"):
        vwlite(f"d.csv --label y --numeric x --with_columns x --predictions_table {name}")
    written = pd.read_csv("t.csv", dtype=str, na_filter=False)["x"]
    assert list(written) == [*texts, "5", "7", "1200", ""]
    assert pl.read_parquet("t.parquet")["x"].to_list() == [*map(float, texts), 5, 7, 1200, None]


@pytest.mark.parametrize("whole", [2**53 + 1, -(2**53) - 1, 10**17 - 1, 2**64 - 1, 10**30 + 1])
def test_parquet_refuses_to_round_a_whole_number(whole):
    write("d.csv", "y,id\n" + "1,5\n" * 100 + f"1,{whole}\n")
    run = "d.csv -t --label y --with_columns id --predictions_table"
    error = vwlite(f"{run} t.parquet --numeric id", status=1).stderr
    assert (
        f"the column id is read as numbers, and a Parquet double would round its {whole}" in error
    )
    assert set(read("t.parquet")["id"]) <= {5}
    vwlite(f"{run} t.parquet --drop id")
    assert read("t.parquet")["id"].iloc[-1] == str(whole)
    vwlite(f"{run} t.jsonl --numeric id")
    assert json.loads(Path("t.jsonl").read_text().splitlines()[-1])["id"] == whole


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (pa.array([1]), pa.array(["007"]), ["1", "007"]),
        (pa.array([0.5], pa.float32()), pa.array([123456789.123]), [0.5, 123456789.123]),
        (pa.array([1], pa.int8()), pa.array([2**60 + 1]), [1, 2**60 + 1]),
        (pa.array([2**60 + 1]), pa.array([1.5]), [str(2**60 + 1), "1.5"]),
        (pa.array([-1]), pa.array([2**64 - 1], pa.uint64()), ["-1", str(2**64 - 1)]),
        (pa.nulls(1), pa.array([7]), [None, 7]),
    ],
)
def test_a_kept_column_takes_a_type_that_holds_it_in_every_file(first, second, expected):
    for name, column in (("one", first), ("two", second)):
        pq.write_table(pa.table({"y": [1], "a": ["p"], "c": column}), f"{name}.parquet")
    flags = "--label y --drop c --with_columns c --predictions_table t.parquet"
    vwlite(f"one.parquet two.parquet {flags}")
    assert pq.read_table("t.parquet")["c"].to_pylist() == expected


def test_a_kept_column_is_text_if_a_later_file_has_no_types():
    pq.write_table(pa.table({"y": [1], "a": ["p"], "c": [1]}), "one.parquet")
    write("two.csv", "y,a,c\n1,p,007\n")
    vwlite("one.parquet two.csv --label y --drop c --with_columns c --predictions_table t.parquet")
    assert pq.read_table("t.parquet")["c"].to_pylist() == ["1", "007"]


@pytest.mark.parametrize("unit", ["s", "ms", "ns"])
def test_a_duration_is_kept_in_seconds_and_a_struct_is_refused(unit):
    wait = pa.array([90, 3600], pa.duration("s")).cast(pa.duration(unit))
    columns = {"y": [1, 2], "a": ["p", "q"], "wait": wait, "tags": [{"a": 1}, {"a": 2}]}
    pq.write_table(pa.table(columns), "d.parquet")
    run = "d.parquet --label y --drop wait,tags --predictions_table t.csv --with_columns"
    vwlite(f"{run} wait")
    assert list(read("t.csv")["wait"]) == [90, 3600]
    assert "leave it out of --with_columns" in vwlite(f"{run} all", status=1).stderr


@pytest.mark.parametrize("source", ["d.csv", "d.jsonl", "d.parquet"])
@pytest.mark.parametrize(
    ("labels", "flags"),
    [
        (["True", "FALSE"], ""),
        (["True", "FALSE"], "--oaa 2"),
        (["2", "4"], "--positive 4"),
        (["10", "-20", "30"], "--find_classes"),
        (["0.5", "1.0", "3.5"], "--find_classes"),
    ],
)
def test_a_kept_label_can_be_compared_with_the_prediction(labels, flags, source):
    y = [labels[at * at % 7 % len(labels)] for at in range(200)]
    frame = pd.DataFrame({"id": "a", "x": [f"x{each}" for each in y], "y": y, "z": "b", "w": "c"})
    frame.to_csv("d.csv", index=False)
    vwlite(f"d.csv --label y {flags} -f m")
    frame.loc[[3, 70], "y"] = [None, "unknown"]
    frame.to_csv("d.csv", index=False)
    frame.to_json("d.jsonl", orient="records", lines=True)
    frame.to_parquet("d.parquet")
    for name in ("t.csv", "t.jsonl", "t.parquet"):
        vwlite(f"{source} -t -i m --with_columns all --predictions_table {name}")
        table = read(name)
        assert list(table.index[table["y"] != table["prediction"]]) == [3, 70]
        assert list(table.index[table["y"].isna()]) == [3, 70]


def test_no_label_is_told_from_a_skipped_row():
    write("d.csv", "x,y\n" + "1,a\n-1,[]\n" * 20 + "bad,a\n")
    vwlite("d.csv --label y --multilabel_oaa 2 --skip_bad_lines --predictions_table t.parquet")
    assert list(read("t.parquet")["prediction"].fillna("skipped"))[-3:] == ["a", "[]", "skipped"]


def test_parquets_types_are_kept():
    times = pd.to_datetime(["2024-03-01 10:30", "2024-03-02 00:00"])
    source = pd.DataFrame({"y": [1.0, 2.0], "id": [2**62 + 1, 7], "at": times, "x": [0.1, None]})
    source.to_parquet("d.parquet")
    vwlite("d.parquet --label y --drop id,at --predictions_table t.parquet --with_columns all")
    pd.testing.assert_frame_equal(read("t.parquet")[list(source)], source)


def test_lines_keep_their_tag_and_stream_to_standard_output():
    done = vwlite_process("--predictions_table - --with_columns tag", stdin="1 'a| x\n1 'b| x\n")
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == ["tag", "a", "b"]


def test_kept_columns_leave_the_other_outputs_alone_and_survive_a_cache():
    run = f"{VISITS} --label clicked --tag id -c --cache_file c"
    vwlite(f"{run} -p plain")
    for _ in range(2):
        vwlite(f"{run} -p kept --predictions_table t.jsonl --with_columns site")
        assert Path("kept").read_text() == Path("plain").read_text()
        first = json.loads(Path("t.jsonl").read_text().splitlines()[0])
        assert first["site"] == pd.read_csv(VISITS)["site"][0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--predictions_table t.xlsx", "writes .csv"),
        ("--predictions_table t.parquet.gz", "compressed as a whole"),
        ("--predictions_table t.csv --with_columns sight", "did you mean site"),
        ("--predictions_table t.csv --top_classes 2 --loss_function hinge", "probabilities"),
    ],
)
def test_refusals(flags, words):
    assert words in vwlite(f"{VISITS} --label clicked {flags}", status=2).stderr


def kept_cells(path, columns):
    """Return each kept column's cells by its heading, from a model that reads only `a`."""
    vwlite(f"{write('train.csv', 'y,a' + chr(10) + '2,p' + chr(10) + '3,q')} --label y -f m")
    vwlite(f"{path} -t -i m --with_columns {columns} --predictions_table t.csv")
    *kept, own = zip(*csv.reader(Path("t.csv").read_text().splitlines()), strict=True)
    assert own[0] == "prediction"
    assert len({column[0] for column in [*kept, own]}) == len(kept) + 1
    return {heading: "".join(cells) for heading, *cells in kept}


@pytest.mark.parametrize(
    ("header", "columns", "expected"),
    [
        (",a,z", "1", {"column_1": "ef"}),
        (",a,z", "column_1", {"column_1": "ef"}),
        (",a,z", "all", {"column_1": "ef", "a": "pq", "z": "uv"}),
        (",a,column_1", "1,3", {"column_1_": "ef", "column_1": "uv"}),
        ("id,a,id", "3", {"id_3": "uv"}),
        ("id,a,id", "id_3", {"id_3": "uv"}),
        ("id,a,ID", "id", {"id_1": "ef", "id_3": "uv"}),
        ("prediction,a,z", "1", {"input_prediction": "ef"}),
        (
            "prediction,a,input_prediction",
            "1,3",
            {"input_input_prediction": "ef", "input_prediction": "uv"},
        ),
    ],
)
def test_a_kept_column_gets_a_heading_of_its_own(header, columns, expected):
    assert kept_cells(write("d.csv", f"{header}\ne,p,u\nf,q,v\n"), columns) == expected


@pytest.mark.parametrize("seed", range(20))
def test_any_headings_give_the_columns_at_the_positions_asked_for(seed):
    rng = random.Random(seed)
    names = ["", "id", "ID", "id_2", "column_3", "prediction", "input_prediction", "g|id", "my id"]
    header, cells = ["a", *rng.choices(names, k=7)], "pqrstuvw"
    positions = rng.sample(range(8), rng.randint(1, 8))
    path = write("d.csv", f"{','.join(header)}\n{','.join(cells)}\n")
    kept = kept_cells(path, ",".join(str(at + 1) for at in positions))
    assert list(kept.values()) == [cells[at] for at in positions]


def test_keys_that_differ_in_case_are_both_kept():
    path = write("d.jsonl", '{"id": "e", "a": "p", "ID": "u"}\n')
    assert kept_cells(path, "id") == {"id_1": "e", "id_3": "u"}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_index_that_pandas_saves_can_be_kept(suffix):
    getattr(pd.DataFrame({"a": ["p", "q", "p"]}, index=[7, 3, 5]), f"to_{suffix}")(f"d.{suffix}")
    index = "column_1" if suffix == "csv" else "column_2"
    assert kept_cells(f"d.{suffix}", "all") == {index: "735", "a": "pqp"}


def test_a_later_file_that_repeats_a_kept_heading_is_refused():
    write("one.csv", "id,y,a\ne,1,p\n")
    write("two.csv", "id,y,a,id\ne,1,p,u\n")
    flags = "--label y --drop id --with_columns id --predictions_table t.csv"
    assert "id_1, y, a, id_4" in vwlite(f"one.csv two.csv {flags}", status=1).stderr


def test_parquet_columns_of_one_name_are_refused_when_they_are_kept():
    pq.write_table(pa.table([["e"], [1], ["p"], ["u"]], ["id", "y", "a", "id"]), "d.parquet")
    flags = "d.parquet --label y --drop id --predictions_table t.csv"
    vwlite(flags)
    assert "more than one column id" in vwlite(f"{flags} --with_columns 1", status=1).stderr


def test_p_points_here_when_it_is_named_like_a_table():
    assert "--predictions_table" in vwlite(f"{VISITS} --label clicked -p p.csv").stderr
    assert numbers("p.csv").shape == (2000, 1)


def test_parquet_of_many_groups_and_columns_is_read_by_two_libraries(monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1000)
    rng = np.random.default_rng(0)
    source = pd.DataFrame(rng.normal(size=(9000, 20)).round(9)).add_prefix("x")
    source = source.mask(rng.random(source.shape) < 0.2).assign(y=rng.random(9000) < 0.5)
    source.to_csv("d.csv", index=False)
    flags = "--label y --positive true --with_columns 1-20 --predictions_table"
    vwlite(f"d.csv {flags} t.parquet")
    vwlite(f"d.csv {flags} t.csv")
    assert pq.read_metadata("t.parquet").num_row_groups > 1
    for table in (read("t.parquet"), pl.read_parquet("t.parquet").to_pandas()):
        pd.testing.assert_frame_equal(table.iloc[:, :20], source.iloc[:, :20])
        assert list(table["prediction"]) == list(read("t.csv")["prediction"])


def test_parquet_may_be_empty_or_have_tags_that_are_not_utf8():
    vwlite("-t -d /dev/null --predictions_table t.parquet")
    assert read("t.parquet").shape == (0, 1)
    write("d", b"1 'n\xc3\xa9\xff\xc3| a\n1 | a")
    vwlite("-d d --with_columns tag --predictions_table t.parquet")
    assert pl.read_parquet("t.parquet")["tag"].to_list() == ["né??", None]


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_a_format_that_must_be_utf8_gets_a_question_mark_for_each_other_byte(suffix):
    edges = b"a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xdf\xe0\xed\xee\xf0\xf4\xf5"
    tags = [bytes(each) for each in itertools.product(edges, repeat=4)]
    write("d", b"".join(b"1 '" + tag + b"| a\n" for tag in tags))
    vwlite(f"-d d --with_columns tag --predictions_table t.{suffix}")
    table = (pl.read_parquet if suffix == "parquet" else pl.read_ndjson)(f"t.{suffix}")
    escaped = (tag.decode(errors="surrogateescape") for tag in tags)
    assert table["tag"].to_list() == [text.encode(errors="replace").decode() for text in escaped]


def test_a_cell_with_a_surrogate_pair_leaves_parquet_readable():
    write("d.csv", b"y,a\n1,x\xed\xa0\xbd\xed\xb8\x80\n0,\xf0\x9f\x98\x80\n")
    vwlite("d.csv --label y --with_columns a --predictions_table t.parquet")
    assert pl.read_parquet("t.parquet")["a"].to_list() == ["x??????", "\U0001f600"]


@pytest.mark.parametrize("best", range(3))
@pytest.mark.parametrize("task", ["--cb_adf", "--cb_explore_adf", "--cb 3", "--cb_explore 3"])
def test_the_best_action_is_numbered_as_the_input_numbers_it(task, best):
    events = []
    for action in list(range(3)) * 30:
        cost = -1 if action == best else 1
        lines = [f"{f'0:{cost}:0.33' * (at == action)} |a x{at}\n" for at in range(3)]
        events.append("".join(lines) if "adf" in task else f"{action + 1}:{cost}:0.33 | x")
    write("d", "\n".join(events))
    vwlite(f"-d d {task} --predictions_table t.csv")
    assert pd.read_csv("t.csv").prediction.iloc[-1] == best + ("adf" not in task)
