import cProfile
import csv
import gzip
import io
import json
import math
import os
import random
import re
import subprocess
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fast_path import NUMBER_FORMATS
from tests.support import (
    assert_same_predictions,
    numbers,
    real_data,
    vw,
    vwlite,
    vwlite_process,
    write,
)
from vwlite.callbacks import Callbacks
from vwlite.core.buffer import Buffer
from vwlite.options.resolve import resolve_config
from vwlite.readers.codec import encode
from vwlite.readers.opening import open_reader, with_schema
from vwlite.readers.shards import Shard, end_of_rows, open_shard
from vwlite.readers.tables import csv_table
from vwlite.readers.tables.csv_splitter import Records, split_unchecked
from vwlite.readers.tables.table import AS_TEXT, Layout

HEADER = ["y", "age", "Home City", "visits", "note", "w", "id"]
ROLES = "--label y --bucket visits --text note --weight w --tag id"


def make_rows(count=200, seed=0):
    rng = random.Random(seed)
    return [
        [
            rng.choice(["1", "-1"]),
            rng.choice(["31", "0", "-2.5", "", "NA", "0.5"]),
            rng.choice(["Oslo", "New York", "a:b|c", "Tromsø", "", "12"]),
            rng.choice(["0", "1", "2", "3", "-1", "0.5", "700", "123456", ""]),
            rng.choice(["Hello, World", 'say "hi"\nagain 42', "ÉCOLE naïve", "", "..."]),
            rng.choice(["1", "2", "0.5"]),
            f"r{number}",
        ]
        for number in range(count)
    ]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def words_of(text):
    words = [""]
    for character in text:
        is_mark = unicodedata.category(character).startswith("M")
        if character.isalnum() or character == "_" or (is_mark and words[-1]):
            words[-1] += character.lower()[0]
        else:
            words.append("")
    return [word for word in words if word]


def vw_line(row):
    """The manual's definition of a row."""
    label, age, city, visits, note, weight, tag = row
    line = f"{label} {weight} '{tag} |age " + f"age:{age}" * (age not in ("", "NA"))
    line += " |home_city " + f"home_city={re.sub('[ :|]', '_', city)}" * bool(city)
    if visits:
        bucket = visits if float(visits) <= 2 else f"b{int(math.log(float(visits)) ** 2)}"
        line += f" |visits visits={bucket}"
    return f"{line} |note {' '.join(words_of(note))}\n"


def predictions(arguments, status=0):
    vwlite(f"{arguments} -p out", status)
    return Path("out").read_text()


@pytest.fixture
def rows():
    made = make_rows()
    write("a.csv", as_csv([HEADER, *made]))
    write("a.vw", "".join(map(vw_line, made)))
    return made


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(csv_table, "BLOCK_BYTES", 700)
    monkeypatch.setattr(csv_table, "SAMPLE_ROWS", 30)


@pytest.mark.parametrize(
    "flags",
    ["", "--hash all --hash_seed 5", "-q ah --ngram n2", "--redefine x:=hv -q xx", "--passes 2"],
)
def test_a_row_means_its_vw_line(rows, flags):
    assert predictions(f"-d a.csv {ROLES} {flags}") == predictions(f"-d a.vw {flags}")


@pytest.mark.parametrize("number_format", NUMBER_FORMATS)
def test_a_column_of_numbers_is_read_as_python_reads_each(number_format):
    """Many cells at a time take a vector loop, which must pass over the odd ones."""
    rng = random.Random(number_format)
    cells = [
        rng.choice(["", "NA", " 7 ", ".5", "5.", "-0", "1E3"])
        if rng.random() < 0.1
        else format(rng.gauss(1, 1) * 10 ** rng.randint(-2, 4), number_format)
        for _ in range(300)
    ]
    write("a.csv", "y,x\n" + "".join(f"{at % 2},{cell}\n" for at, cell in enumerate(cells)))
    values = ["" if cell in ("", "NA") else f"x:{float(cell)!r}" for cell in cells]
    write("a.vw", "".join(f"{at % 2} |x {value}\n" for at, value in enumerate(values)))
    assert predictions("-d a.csv --label y --coin") == predictions("-d a.vw --coin")


def test_predicts_as_vw_does_on_those_lines(rows):
    vwlite(f"-d a.csv {ROLES} -p ours")
    vw("-d a.vw -p theirs")
    assert_same_predictions("ours", "theirs")


def test_cross_takes_column_names_and_positions(rows):
    expected = predictions("-d a.vw --cross home_city,age")
    assert predictions(f"-d a.csv {ROLES} --cross 'Home City,AGE'") == expected
    assert predictions(f"-d a.csv {ROLES} --cross 3,2") == expected
    assert "'town'" in vwlite(f"-d a.csv {ROLES} --cross town,age", status=2).stderr


def test_names_are_those_of_the_vw_line():
    def encoded(**options):
        config = resolve_config(with_schema(options | {"audit": True}, None, Callbacks()))
        [block] = open_reader(config).blocks()
        return bytes(encode(block.load()))

    write("b.csv", "\n_label,n,c,b,t\n1,2,x y,9,Big cat\n")
    write("b.vw", "\n\n1 |n n:2 |c c=x_y |b b=b4 |t big cat\n")
    assert encoded(data="b.csv", bucket="b", text="t") == encoded(data="b.vw")


@settings(max_examples=40)
@given(st.lists(st.text(max_size=12), min_size=1, max_size=5))
def test_any_text_is_split_as_the_manual_says(notes):
    notes = [f"x {note}" for note in notes]
    write("t.csv", as_csv([["y", "t"], *(["1", note] for note in notes)], quoting=csv.QUOTE_ALL))
    write("t.vw", "".join(f"1 |t {' '.join(words_of(note))}\n" for note in notes))
    flags = "--ngram 2 --max_prediction 9 -l 0.01"
    assert predictions(f"-d t.csv --label y --text t {flags}") == predictions(f"-d t.vw {flags}")


def test_vws_header_conventions():
    write(
        "a.csv", "_label,_tag,User|age,User|city,|x\n1,t1,3,oslo,2\n0,t2,4,rome,1\n1,t3,1,oslo,1\n"
    )
    write("a.vw", "1 't1 |User age:3 city=oslo | x:2\n0 't2 |User age:4 city=rome | x:1\n")
    with open("a.vw", "a") as file:
        file.write("1 't3 |User age:1 city=oslo | x:1\n")
    assert predictions("-d a.csv -q UU") == predictions("-d a.vw -q UU")


def with_decimal_commas(rows):
    return [[re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


SAVED_FORMS = {
    "semicolons": lambda rows: as_csv(rows, delimiter=";"),
    "tabs": lambda rows: as_csv(rows, delimiter="\t"),
    "decimal commas": lambda rows: as_csv(with_decimal_commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: as_csv(with_decimal_commas(rows)),
    "windows": lambda rows: "\ufeff" + as_csv(rows, lineterminator="\r\n"),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "no last line end": lambda rows: as_csv(rows)[:-1],
    "empty rows": lambda rows: as_csv([[], *rows[:9], [""] * 7, [" "], [], *rows[9:], [""] * 7]),
    "title": lambda rows: "Visits, 2024\n\n" + as_csv([["by hand"] + [""] * 6, *rows]),
    "declared separator": lambda rows: "sep=;\n" + as_csv(rows, delimiter=";"),
    "header's case": lambda rows: as_csv([[f" {name.upper()} " for name in rows[0]], *rows[1:]]),
    "padded cells": lambda rows: as_csv([[f" {cell} " for cell in row] for row in rows]),
    "no-break spaces": lambda rows: as_csv([[f"{cell} " for cell in row] for row in rows]).replace(
        " ", "\xa0"
    ),
    "unnamed columns": lambda rows: as_csv([[at or "", *row, ""] for at, row in enumerate(rows)]),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_files_as_people_save_them(rows, form, small_blocks):
    write("b.csv", SAVED_FORMS[form]([HEADER, *rows]))
    assert predictions(f"-d b.csv {ROLES}") == predictions("-d a.vw")


def test_bare_quotes_in_tab_separated_text():
    write("a.tsv", '1\t"open\n0\t"a" b\n1\tshut"\n0\tplain\n')
    assert vwlite("-d a.tsv --no_header --label 1 --text 2").figure("number of examples") == 4


def test_a_model_remembers_bare_quotes_for_a_file_that_does_not_show_them():
    rows = [["y", "film"], *[["5", '"Heat"'], ["0", "Heat"], ["2", '"Alien" 3']] * 20]
    write("a.tsv", "".join("\t".join(row) + "\n" for row in rows))
    write("start.tsv", "".join("\t".join(row) + "\n" for row in rows[:3]))
    write("quoted.tsv", as_csv(rows[:3], delimiter="\t"))
    write("start.csv", as_csv(rows[:3]))
    vwlite("-d a.tsv --label y -f m")
    expected = predictions("-t -i m -d a.tsv").split()[:2]
    assert expected[0] != expected[1]
    for name in ("start.tsv", "quoted.tsv", "start.csv"):
        assert predictions(f"-t -i m -d {name}").split() == expected
    assert "--bare_quotes" in vwlite("-d start.tsv -d a.tsv --label y").stderr
    assert "--bare_quotes" not in vwlite("-d start.tsv -d a.tsv --label y --bare_quotes").stderr


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_roles_come_from_the_first_file_that_has_rows(suffix):
    table = pa.table({"y": [1.0, 3.0, 2.0], "size": [0.5, 2.5, 1.5], "city": ["a", "b", "a"]})
    empty = pa.table({name: pa.nulls(0) for name in table.column_names})
    save = pyarrow.csv.write_csv if suffix == "csv" else pyarrow.parquet.write_table
    save(empty, f"0.{suffix}")
    save(table, f"1.{suffix}")
    alone = predictions(f"-d 1.{suffix} --label y")
    assert predictions(f"-d 0.{suffix} -d 1.{suffix} --label y") == alone


def test_a_header_of_numbers_is_matched_by_name():
    write("a.csv", "1,2,3\n" + "4,1,0\n-4,0,1\n" * 20)
    write("moved.csv", "1,3,2\n" + "4,0,1\n-4,1,0\n" * 20)
    vwlite("-d a.csv --header --label 1 -f m")
    assert predictions("-t -i m -d moved.csv") == predictions("-t -i m -d a.csv")


def test_an_open_quote_on_every_line_is_not_followed_to_the_end():
    line = b'1,a","b\n'  # inside quotes, this closes one cell and opens the next
    records = Records(Buffer(line * 1000), Layout(",", True, 3), is_last=False)
    assert len(records.faults) > 990  # so they were judged without the rest of the file
    assert {fault[1] for fault in records.faults} == {3}


@pytest.mark.parametrize("threads", [1, 3])
def test_blocks_threads_cache_and_compression_change_nothing(rows, small_blocks, threads):
    write("a.csv.gz", gzip.compress(Path("a.csv").read_bytes()))
    for _ in ("building the cache", "reading it"):
        assert predictions(f"-d a.csv.gz {ROLES} --threads {threads} -c") == predictions("-d a.vw")
    assert "stale" in vwlite(f"-d a.csv.gz {ROLES} --drop age -c").stderr


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_looked_into_and_still_read_whole(rows, pack):
    flags = f"{ROLES} -p out" + " --compressed" * (pack is not bytes)
    vwlite_process(flags, stdin=pack(Path("a.csv").read_bytes()))
    assert Path("out").read_text() == predictions("-d a.vw")


def test_parquet_gives_the_same(rows):
    options = pyarrow.csv.ParseOptions(newlines_in_values=True)
    table = pyarrow.csv.read_csv("a.csv", parse_options=options)
    table = table.set_column(2, "Home City", table["Home City"].dictionary_encode())
    pyarrow.parquet.write_table(table, "a.parquet", row_group_size=70)
    assert predictions(f"-d a.parquet {ROLES}") == predictions("-d a.vw")


def test_parquet_that_cannot_be_used():
    pyarrow.parquet.write_table(pa.table({"y": [1], "many": [[1, 2]]}), "a.parquet")
    assert "--drop" in vwlite("-d a.parquet --label y", status=1).stderr
    write("cut.parquet", Path("a.parquet").read_bytes()[:-20])
    assert "damaged" in vwlite("-d cut.parquet --label y", status=1).stderr


def test_scoring_needs_no_flags_no_label_and_no_order(rows):
    vwlite(f"-d a.csv {ROLES} -f m")
    expected = predictions("-t -i m -d a.vw")
    write("b.txt", as_csv([[*row[:0:-1], "more"] for row in [HEADER, *rows]], delimiter=";"))
    assert predictions("-t -i m -d b.txt") == expected
    assert "no column y" in vwlite("-i m -d b.txt", status=1).stderr
    write("c.csv", as_csv([row[2:] for row in [HEADER, *rows]]))
    assert "has no column age" in vwlite("-t -i m -d c.csv", status=1).stderr


def test_without_a_header(rows):
    write("b.csv", as_csv(rows))
    write("c.csv", as_csv([row[1:] for row in rows]))
    vwlite("-d b.csv --no_header --label 1 --bucket 4 --text 5 --drop 6-7 -f m")
    assert predictions("-t -i m -d c.csv") == predictions("-t -i m -d b.csv")
    named = f"{ROLES} --csv_no_file_header --csv_header '{','.join(HEADER)}'"
    assert predictions(f"-d b.csv {named} -f m") == predictions("-d a.vw")
    assert predictions("-t -i m -d b.csv") == predictions("-t -i m -d a.csv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"1,abc,x", "43:2: 'abc' in the column n is not a number"),
        (b"1,1e39,x", "43:2: '1e39' in the column n is infinite"),
        (b'1,"1,234",x', "--decimal_comma"),
        (b"1,5kg,x", "--missing"),
        (b"one,1,x", "43:1: 'one' in the column y"),
        (b"1,1", "43:3: the row has 2 of the table's 3 cells"),
        (b"1,1,x,y", "43:4: the row has 4 cells"),
        (b'1,1,"x', "43:3: a quote"),
        (b'1,1,"x"y', "43:3: a quote"),
        (b"1,1,caf\xe9", "43:3: this cell is not UTF-8"),
        (b"1,1\r1,x", "43:2: a carriage return"),
    ],
)
def test_a_bad_row_is_placed_or_skipped(line, message):
    good = b"1,2,a\n" * 39 + b'0,3,"b\nc"\n'
    write("a.csv", b"y,n,c\n" + good + line + b"\n" + good)
    assert message in vwlite("-d a.csv --label y", status=1).stderr
    lines = predictions("-d a.csv --label y --skip_bad_lines").splitlines()
    assert (len(lines), lines.index("nan")) == (81, 40)


def test_resumes_after_a_bad_cell_is_repaired(rows, small_blocks):
    vwlite(f"-d a.csv {ROLES} -f whole")
    broken = [HEADER, *rows[:150], ["1", "old", *rows[150][2:]], *rows[151:]]
    write("b.csv", as_csv(broken))
    assert "--resume" in vwlite(f"-d b.csv {ROLES} -f m", status=1).stderr
    write("b.csv", as_csv([HEADER, *rows]))
    assert "after 150 examples" in vwlite(f"-d b.csv {ROLES} -f m --resume").stderr
    assert predictions("-t -i m -d a.csv") == predictions("-t -i whole -d a.csv")


@pytest.mark.parametrize(
    ("content", "flags", "status", "message"),
    [
        ("y,n\n1,2\n", "", 2, "--label; a.csv has y, n"),
        ("price,n\n1,2\n", "--label prize", 2, "did you mean price?"),
        ("y,n\nno,1\nyes,2\n", "--label yes", 2, "no such column"),
        ("y,n\n1,2\n", "--label y --drop y", 2, "both name"),
        ("y,n,N\n1,2,3\n", "--label y", 1, "more than one column n"),
        ("0,a\n1,b\n", "--label 1", 1, "--no_header"),
        ("ham,a\nspam,b\nham,c\n", "--label 1", 1, "--no_header"),
        ("y,n\na,1\nb,1\nc,1\n", "--label y", 2, "--find_classes"),
        ("y,n\na,1\na,2\n", "--label y", 1, "every label is 'a'"),
        ("y,n\na,1\nb,2\n", "--label y --positive c", 2, "'a' or 'b'"),
        ("y,n\r1,2\r", "--label y", 1, "CR alone"),
        ("y,n\n1,2\n".encode("utf-16"), "--label y", 1, "UTF-16"),
        ("", "--label y", 1, "is empty"),
        ("y,n\n", "--label y", 1, "no labelled example"),
        ("y,n\n1,2\n", "--label y --affix +2n", 2, "--affix"),
        ("y,n\n1,2\n", "--label y --vw_text", 2, "--label is for tables"),
        ("y,n\n1,2\n", "--label y --csv_separator ab", 2, "one ASCII character"),
        ("y,user_id\n1,2\n", "--label y", 0, "looks like an identifier"),
        ("y,n\n1,2\n1,none\n", "--label y", 0, "mostly numbers"),
        ("y,city\n1,Oslo\n2,oslo\n", "--label y", 0, "has both 'Oslo' and 'oslo'"),
        ("y,city\n1,Malm\xf6\n2,Malmo\u0308\n", "--label y --categorical all", 0, "has both"),
        ("y,n\nCard,1\ncard,2\nloan,3\n", "--label y --oaa 3", 0, "has both 'Card' and 'card'"),
        ("city,y\nOslo,1\nRome,2\nTotal,3\n", "--label y", 0, "looks like a total"),
    ],
)
def test_says_what_is_amiss(content, flags, status, message):
    write("a.csv", content)
    assert message in vwlite(f"-d a.csv {flags} --quiet", status).stderr


def test_two_words():
    words = ["spam", "ham"] * 20
    write("a.csv", "y,c\n" + "".join(f"{word},{word[0]}\n" for word in words))
    write("a.vw", "".join(f"{1 if word == 'spam' else -1} |c c={word[0]}\n" for word in words))
    assert "positive label = 'spam'" in vwlite("-d a.csv --label y -f m -p ours").stderr
    assert Path("ours").read_text() == predictions("-d a.vw --loss_function logistic")
    assert predictions("-t -i m -d a.csv --binary").split() == words
    vwlite("-d a.csv --label y --positive ham -p turned")
    assert np.array_equal(numbers("turned"), -numbers("ours"))
    weighed = predictions("-d a.vw --loss_function logistic --classweight 1:3")
    assert predictions("-d a.csv --label y --classweight spam:3") == weighed


def test_two_words_in_vw_text_and_placeholders_in_their_place():
    write("a.csv", "y,c\n" + "spam,s\nham,h\n" * 20)
    vwlite("-d a.csv --label y -f m")
    write("a.vw", "spam |c c=s\nham |c c=h\n1 |c c=s\n-1 |c c=h\n")
    assert vwlite("-t -i m -d a.vw").loss == vwlite("-t -i m -d a.csv").loss
    write("b.csv", "y,c\n0,s\n1,h\n")
    said = vwlite("-t -i m -d b.csv --metrics_file j").stderr
    assert "predicted 2 examples as unlabelled" in said
    [warning] = json.loads(Path("j").read_text())["input_warnings"]
    assert f"warning: {warning}\n" in said
    assert "b.csv:2:1: the label '0' is neither" in vwlite("-i m -d b.csv", status=1).stderr


@pytest.mark.parametrize("flags", ["", "--oaa 2"])
def test_the_warning_about_respelled_labels_lists_the_models_words(flags):
    write("a.csv", "y,c\n" + "ham,h\nspam,s\n" * 20)
    vwlite(f"-d a.csv --label y -f m {flags}")
    write("b.csv", "y,c\nham.,h\nspam.,s\n")
    assert vwlite("-t -i m -d b.csv --quiet").stderr == (
        "warning: predicted 2 examples as unlabelled, because the model cannot take the label, "
        "such as 'ham.'; its own labels are 'ham', 'spam'\n"
    )


@pytest.mark.parametrize(
    ("flags", "name", "known", "unknown"),
    [
        ("--named_labels a,b --oaa 2", "d.vw", "a | x\n", "odd | x\n"),
        ("--named_labels a,b --multilabel_oaa 2", "d.vw", "a | x\n", "a,odd | x\n"),
        ("--fasttext", "d.txt", "__label__a x\n__label__b y\n", "__label__odd x\n"),
        ("--label y --multilabel_oaa 2", "d.csv", "y,c\na;b,x\n", "a;odd,x\n"),
    ],
)
def test_the_warning_about_unknown_labels_shows_the_first(flags, name, known, unknown):
    vwlite(f"{write(name, known)} {flags} -f m")
    write(name, known + unknown + unknown.replace("odd", "later"))
    form = flags if flags == "--fasttext" else ""
    assert "cannot take the label, such as 'odd';" in vwlite(f"{name} {form} -t -i m").stderr


def test_a_dropped_column_can_tag_the_predictions():
    write("a.csv", "id,y,c\nfirst,1,a\nsecond,2,b\n")
    vwlite("-d a.csv --label y --drop id -f m")
    assert predictions("-t -i m -d a.csv --tag ID").split()[1::2] == ["first", "second"]
    assert "trained to drop" in vwlite("-t -i m -d a.csv --tag c", status=2).stderr
    write("b.csv", "c\na\n")
    assert "has no column id" in vwlite("-t -i m -d b.csv --tag id", status=1).stderr


@pytest.mark.parametrize("flags", ["", "--label y", "--oaa 2"])
def test_its_cache_is_read_with_no_data(flags):
    write("a.csv", "y,c\n" + "spam,s\nham,h\n" * 20)
    expected = predictions(f"-d a.csv --label y {flags} --cache_file c")
    assert predictions(f"{flags} --cache_file c --no_stdin") == expected


def test_words_that_come_late_reach_the_model_and_the_predictions():
    words = ["b, c", "a"] * 150_000 + ["late"] * 50
    text = as_csv([["y", "c"], *([word, word] for word in words)])
    vwlite_process("--label y --oaa 4 -f m -p first", stdin=text)
    assert Path("first").read_text().splitlines()[-1] == "late"
    write("more.csv", "y,c\n" + "later,later\n" * 50)
    vwlite("-i m -d more.csv -f m")
    write("test.csv", "c\nlate\nlater\n")
    assert predictions("-t -i m -d test.csv --probabilities").startswith("b, c:")
    assert predictions("-t -i m -d test.csv").split()[1] == "later"
    write("fifth.csv", "y,c\nlatest,x\n")
    assert "not one of the 4 classes" in vwlite("-i m -d fifth.csv", status=1).stderr


def test_settled_options_are_plain_data_that_infer_nothing_anew():
    write("a.csv", "y,c\nno,a\nyes,1\n")
    write("b.csv", "c,y\n1,yes\n")
    with pytest.warns(UserWarning, match="mostly numbers"):
        options = with_schema({"data": ["a.csv"], "label": "y"}, None, Callbacks())
    assert options["columns"] == ("label:y", "categorical:c")
    assert (options["label_words"], options["loss_function"]) == (("no", "yes"), "logistic")
    handed = json.loads(json.dumps(options)) | {"data": ["b.csv"]}
    assert with_schema(handed, None, Callbacks()) == handed


def test_without_pyarrow_only_parquet_is_refused():
    write("a.csv", "_label,x,city\n1,2,oslo\n0,3,rome\n")
    pyarrow.parquet.write_table(pyarrow.csv.read_csv("a.csv"), "a.parquet")
    write("a.svm", "1 1:1\n")
    script = (
        "import sys; sys.modules['pyarrow'] = None; from vwlite.cli.main import run_command; "
        "print(*(run_command([path]) for path in ['a.svm', 'a.csv', 'a.parquet']))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "0 0 2\n"
    assert ".[tables]" in done.stderr


@pytest.mark.parametrize(
    ("train", "flags", "test", "bound"),
    [
        ("avazu.csv.gz", "--label click --drop id,hour --categorical all", "avazu_test.csv", 0.44),
        ("criteo.tsv.gz", "--no_header --label 1 --bucket 2-14", "criteo_test.tsv", 0.49),
    ],
)
def test_log_loss_on_real_clicks(train, flags, test, bound):
    vwlite(f"-d {real_data(train)} {flags} --loss_function logistic -f m")
    assert vwlite(f"-t -i m -d {real_data(test)}").loss <= bound


def test_error_on_real_intents():
    with gzip.open(real_data("banking77.csv.gz"), "rt", newline="") as file:
        header, *rows = csv.reader(file)
    random.Random(0).shuffle(rows)
    write("a.csv", as_csv([header, *rows]))
    vwlite("-d a.csv --label category --text text --ngram 2 --oaa 77 -b 22 -f m")
    assert vwlite(f"-t -i m -d {real_data('banking77_test.csv')}").loss <= 0.16


def test_every_real_text_message_is_read():
    result = vwlite(f"-d {real_data('sms_spam.tsv.gz')} --no_header --label 1 --text 2")
    assert result.figure("number of examples") == 5574


def test_sweeps_and_validation_share_one_schema():
    write("a.csv", "y,c\n" + "no,a\nyes,b\n" * 20)
    write("b.csv", "c;y\nb;yes\n")
    vwlite_process(
        "--label y --sweep l=0,1 --validation b.csv -f m", stdin=Path("a.csv").read_text()
    )
    vwlite("-d a.csv --label y -l 1 -f alone")
    assert predictions("-t -i m -d b.csv") == predictions("-t -i alone -d b.csv")


@pytest.mark.parametrize("flags", ["--binary", "--oaa 2", "--oaa 2 --scores", "--oaa 2 -r raw"])
@pytest.mark.parametrize("word", ["not\nspam", "a\r\nb", "a\u2028b", "\u06a9\u200c\u0647", "a\tb"])
def test_a_label_is_any_word_and_a_prediction_one_line(word, flags):
    write("a.csv", as_csv([["y", "x"], *[[word, 1], ["ham", -1]] * 5], quoting=csv.QUOTE_ALL))
    lines = predictions(f"-d a.csv --label y {flags}").splitlines()
    shown = word.replace("\n", r"\n").replace("\r", r"\r").replace("\u2028", r"\u2028")
    assert len(lines) == 10
    assert lines[8].startswith(shown)
    assert "-r" not in flags or len(Path("raw").read_text().splitlines()) == 10


@pytest.mark.parametrize("block_bytes", [16, 1 << 19])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("empty", ['""', "", " "])
def test_an_empty_row_of_one_column_gets_its_prediction(empty, line_end, block_bytes, monkeypatch):
    write("a.csv", "y,note\n" + "1,late\n3,thanks\n2,\n" * 9)
    vwlite("-d a.csv --label y -f m")
    write("b.csv", "y,note\n0,\n0,late\n" + "0,\n" * 30 + "0,thanks\n0,\n")
    expected = predictions("-t -i m -d b.csv")
    lines = ["note", empty, "late", *[empty] * 30, "thanks", '""', "", " ", ""]
    write("c.csv", line_end.join(lines).encode())
    monkeypatch.setattr(csv_table, "BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(csv_table, "COLUMN_BYTES", 1)
    assert predictions("-t -i m -d c.csv") == expected


def test_shards_of_one_column_keep_their_empty_rows():
    text = "note\n\na\n\n\n\nb\nc\n\nd\n\n"
    write("a.csv", text)
    config = resolve_config({"columns": ["categorical:note"], "testonly": True})
    for cut in (at + 1 for at, character in enumerate(text[:-1]) if character == "\n"):
        moved = end_of_rows(config, Shard("a.csv", "a.csv", len(text), 0, cut))
        shards = [
            Shard("a.csv", "a.csv", len(text), *ends) for ends in ((0, moved), (moved, len(text)))
        ]
        blocks = (block for shard in shards for block in open_shard(config, shard).blocks())
        assert sum(len(block.load()) for block in blocks) == 9


def test_a_new_column_is_named_when_learning():
    write("a.csv", "y,x,id\n1,2,3\n")
    write("b.csv", "y,x,id,Town,\n1,2,3,oslo,\n")
    vwlite("-d a.csv --label y --drop id -f m")
    for flags in ("-i m -d b.csv", "-i m -d b.csv -d b.csv", "-d a.csv -d b.csv --label y"):
        assert vwlite(flags).stderr.count("b.csv has the new column town,") == 1
    for flags in ("-t -i m -d b.csv", "-i m -d a.csv"):
        assert "new column" not in vwlite(flags).stderr


def test_a_new_column_in_a_stream_is_named_when_it_is_read():
    reading, writing = os.pipe()
    with open(reading), open(writing, "w") as pipe:
        pipe.write("y,x,town\n1,2,oslo\n")
        config = resolve_config({"columns": ["label:y", "numeric:x"], "data": f"/dev/fd/{reading}"})
        pipe.close()
        with pytest.warns(UserWarning, match="new column town"):
            list(open_reader(config, Callbacks()).blocks())


def test_the_work_of_naming_columns_grows_with_their_number():
    def calls(width):
        names = [f"c-{width}-{at}" for at in range(width)]
        write("a.csv", as_csv([["y", *names], ["1"] * (width + 1)]))
        flags = ["--drop", ",".join(names[::2]), "--numeric", ",".join(names[1::2])]
        flags += [f"--cross={name},{names[1]}" for name in names[1::10]]
        with cProfile.Profile() as profile:
            vwlite(["a.csv", "--label", "y", *flags])
        return sum(entry.callcount for entry in profile.getstats())

    calls(10)  # imports
    assert calls(800) < 5 * calls(200)


CELLS = st.lists(st.text('a ,";\n\r\xa0\xb5', max_size=5), min_size=3, max_size=3)


@given(st.lists(CELLS, max_size=5), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_cells_are_those_that_pythons_csv_wrote(cells, quoting):
    rows = [["x", *row] for row in cells]
    text = as_csv([list("abcd"), *rows], quoting=quoting, lineterminator="\r\n")
    table = csv_table.CsvTable(
        resolve_config({"csv_separator": ","}), "a.csv", io.BytesIO(text.encode())
    )
    found = table.sample(dict.fromkeys(range(4), AS_TEXT))
    assert [[found[at][row] for at in range(4)] for row in range(found[0].count)] == [
        [cell.replace("\xa0", " ").strip() for cell in row] for row in rows
    ]


@given(st.text('a,;"" \n\r\xa0', max_size=30))
def test_unchecked_rows_are_those_that_pythons_csv_reads(text):
    expected = []
    with suppress(csv.Error):
        for cells in csv.reader(line + "\n" for line in text.split("\n")):
            expected.append([cell.encode() for cell in cells])
    found = [cells for cells, _ in split_unchecked(f"{text}\n".encode(), ",")]
    assert list(filter(any, found)) == list(filter(any, expected))


def test_a_width_that_may_lack_the_label_or_a_dropped_column_is_warned_of():
    write("a.csv", "1,2,3,4\n0,5,6,7\n")
    vwlite("a.csv --no_header --label 1 -f whole")
    vwlite("a.csv -i whole --drop 4 -f m")
    write("b.csv", "1,2,3\n")
    assert "lacks the dropped column 4 instead" in vwlite("b.csv -t -i m").stderr
    assert "instead" not in vwlite("a.csv -t -i m").stderr + vwlite("b.csv -t -i whole").stderr


def test_an_absent_column_is_told_how_to_go():
    write("a.csv", "y,a,b\n1,2,3\n")
    vwlite("a.csv --label y -f m")
    write("b.csv", "y,a\n1,2\n")
    assert "give --drop b" in vwlite("b.csv -i m", status=1).stderr
    vwlite("b.csv -i m --drop b")
