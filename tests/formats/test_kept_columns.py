"""The cells of --with_columns, which are copied many at a time, against a twin that takes one."""

import csv
import itertools
import json
import random
import re
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest

from tests.support import vwlite, vwlite_process, write

JSON_NUMBER = r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?"
SIGNED_NUMBER = r"[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
RESPELLED = {"007": "7", "-01.5": "-1.5", "+5": "5", ".5": "0.5", "-.5": "-0.5", "5.": "5"}
RESPELLED |= {"00": "0", " 3": "3", "3 ": "3", "NA": "", "?": ""}
ODD_NUMBERS = [*RESPELLED, "1e-3", "0." + "3" * 70]
ODD_TEXTS = ["=1", "@a", "+a", "-a", "-", "-1", "+1.5", "-1-1", "a=b", "a b", " a", "a ", "a\0b"]
ODD_TEXTS += ["a,b", "a;b", "a\tb", "a\nb", 'a"b', "é", "a\x01b", "x" * 130, "$1", " ", "a\0"]


def random_cell(rng, is_number):
    if rng.random() < 0.02:
        return rng.choice(ODD_NUMBERS if is_number else ODD_TEXTS)
    if rng.random() < 0.1:
        return ""
    if is_number:
        return f"{rng.uniform(-1, 1) * 10 ** rng.randint(0, 6):.{rng.randint(0, 9)}f}"
    return "".join(rng.choices("abc0_", k=rng.randint(1, 12)))


def kept_text(cell, is_number):
    if is_number:
        return RESPELLED.get(cell, cell)
    return cell.strip("".join(map(chr, range(33)))).replace("\0", " ")


def as_field(text):
    is_formula = text.startswith(tuple("=@+-")) and not re.fullmatch(f"-|{SIGNED_NUMBER}", text)
    field = "'" * is_formula + text.replace('"', '""')
    return f'"{field}"' if re.search(r'[\x00-\x1f",;]', text) else field


@pytest.mark.parametrize("seed", range(12))
def test_a_wide_table_comes_back_in_every_format_and_build(seed):
    rng = random.Random(seed)
    are_numbers = [kind for _ in range(9) for kind in [rng.random() < 0.5] * rng.randint(1, 9)]
    names = [f"{'n' if kind else 't'}{at}" for at, kind in enumerate(are_numbers)]
    rows = [[random_cell(rng, kind) for kind in are_numbers] for _ in range(1500)]
    with open("d.csv", "w", newline="") as file:
        writer = csv.writer(file, delimiter=",\t;"[seed % 3], lineterminator="\r\n"[seed % 2 :])
        writer.writerows([["y", *names], *([1, *row] for row in rows)])
    kept = [at for at in range(len(names)) if seed < 6 or rng.random() < 0.8]
    expected = [[kept_text(row[at], are_numbers[at]) for at in kept] for row in rows]
    roles = " ".join(f"--{'numeric' if name[0] == 'n' else 'drop'} {name}" for name in names)
    columns = ",".join(names[at] for at in kept)
    run = f"d.csv --label y {roles} -l 0 --with_columns {columns} --predictions_table"

    vwlite(f"{run} t.csv")
    vwlite_process(f"{run} t.tsv", env={"VWLITE_SIMD": ["off", "avx2"][seed // 3 % 2]})
    for name, separator in (("t.csv", ","), ("t.tsv", "\t")):
        lines = "".join(separator.join([*map(as_field, row), "0"]) + "\n" for row in expected)
        assert Path(name).read_text().split("\n", 1)[1].split("\n") == lines.split("\n")

    vwlite(f"{run} t.jsonl")
    vwlite(f"{run} t.parquet")
    kinds = [float if are_numbers[at] else str for at in kept]
    values = [
        (*(kind(text) if text else None for kind, text in zip(kinds, row, strict=True)), 0)
        for row in expected
    ]
    lines = Path("t.jsonl").read_text().splitlines()
    assert [tuple(json.loads(line).values()) for line in lines] == values
    assert pl.read_parquet("t.parquet").rows() == values


@pytest.mark.parametrize("build", ["", "avx2", "off"])
def test_parquet_has_the_very_double_that_python_reads(build):
    rng = random.Random(0)
    cells = ["0", "-0", "-0.0", "99999999", "-99999999", "0.000001", "1e5", "-1.5E-3", "16777217"]
    cells += [
        f"{rng.uniform(-1, 1) * 10 ** rng.randint(0, 10):.{rng.randint(0, 8)}f}"
        for _ in range(5000)
    ]
    lines = [f"1,{cell}" if at % 50 else f"1,{cell}\n1,2,3" for at, cell in enumerate(cells)]
    write("d.csv", "\n".join(["y,a", *lines, ""]))
    run = "d.csv --label y -l 0 --skip_bad_lines --with_columns a --predictions_table t.parquet"
    vwlite_process(run, env={"VWLITE_SIMD": build})
    kept = pl.read_parquet("t.parquet").drop_nulls("prediction")["a"]
    assert [value.hex() for value in kept] == [float(cell).hex() for cell in cells]


@pytest.mark.parametrize("seed", range(4))
def test_a_number_keeps_every_digit_however_it_is_displayed(seed):
    rng, swap = random.Random(seed), str.maketrans(",.", ".,") if seed % 2 else {}
    forms = ["{:,f}", "{:+f}", "{:025f}", "{:,f} €", "{:f}"]
    values = [
        Decimal(rng.randint(-(10**18), 10**18)).scaleb(-rng.choice([0, 2, 6])) for _ in range(300)
    ]
    cells = [rng.choice(forms).format(value) for value in values]
    odd = {
        "(1,234,567.89)": "-1234567.89",
        "12.3456789%": "0.123456789",
        "+1.23456789e5": "123456.789",
    }
    odd |= {"TRUE": "1", "false": "0", "-000": "0", "5.e1": "50"}
    lines = [f"1;{cell.translate(swap)}\n" for cell in [*cells, *odd]]
    write("d.csv", "y;a\n" + "".join(lines))
    flags = "--decimal_comma" if swap else ""
    vwlite(f"d.csv --label y --numeric a {flags} -l 0 --with_columns a --predictions_table t.jsonl")
    lines = Path("t.jsonl").read_text().splitlines()
    kept = [json.loads(line, parse_float=Decimal)["a"] for line in lines]
    assert kept == [*values, *map(Decimal, odd.values())]


def test_parquet_keeps_its_own_numbers_beside_text_that_has_decimal_commas():
    pl.DataFrame({"y": [1, 2], "a": ["1,25", "2,5"], "b": [0.5, 1.125]}).write_parquet("d.parquet")
    vwlite("d.parquet --label y --numeric a,b -l 0 --with_columns a,b --predictions_table t.csv")
    assert pl.read_csv("t.csv").drop("prediction").rows() == [(1.25, 0.5), (2.5, 1.125)]


def test_a_label_of_decimal_words_is_kept_beside_decimal_commas():
    write("d.csv", "y;a\n0.5;0,5\n1.125;1,5\n2.5;2,5\n")
    vwlite("d.csv --label y --find_classes --with_columns y,a --predictions_table t.csv")
    assert pl.read_csv("t.csv").drop("prediction").rows() == [(0.5, 0.5), (1.125, 1.5), (2.5, 2.5)]


@pytest.mark.parametrize("padding", [0, 57, 61])
def test_only_a_number_that_json_allows_is_left_as_it_is(padding):
    cells = ["".join(each) for size in range(6) for each in itertools.product("-.01", repeat=size)]
    before = "0." + "1" * padding if padding else "1"
    write("d.csv", "y,a,b,c\n" + "".join(f"1,{before},{cell},2\n" for cell in cells))
    run = "d.csv --label y --numeric a,b,c --skip_bad_lines --predictions_table"
    vwlite(f"{run} run.csv --with_columns a,b,c")
    vwlite(f"{run} apart.csv --with_columns c,b,a")
    together, apart = (
        pl.read_csv(name, infer_schema_length=0)["b"].fill_null("").to_list()
        for name in ("run.csv", "apart.csv")
    )
    assert together == apart
    for cell, text in zip(cells, together, strict=True):
        assert (text == cell) == bool(re.fullmatch(f"({JSON_NUMBER})?", cell))


@pytest.mark.parametrize(("cell", "field"), [(" a", "a"), ("a ", "a"), ("=a", "'=a")])
def test_the_ends_of_a_cell_are_found_at_any_place_in_a_row(cell, field):
    befores = ["x" * size for size in range(1, 140)]
    write("d.csv", "y,a,b,c\n" + "".join(f"1,{before},{cell},z\n" for before in befores))
    vwlite("d.csv --label y -l 0 --with_columns a,b,c --predictions_table t.csv")
    assert Path("t.csv").read_text().splitlines()[1:] == [f"{x},{field},z,0" for x in befores]


def test_a_point_that_groups_thousands_is_not_kept_as_a_decimal_one():
    write("d.csv", "y;a;b;c\n" + "1;1,5;2,5;3,5\n" * 9 + "1;1.200;2;3\n")
    vwlite("d.csv --label y --with_columns a,b,c --predictions_table t.csv")
    assert pl.read_csv("t.csv").drop("prediction").rows()[-2:] == [(1.5, 2.5, 3.5), (1200, 2, 3)]


def test_json_keeps_whether_each_value_was_a_string():
    rows = [
        {"y": 1, "a": a, "b": b, "c": c}
        for a, b, c in itertools.product(["x", "1", "p,q", 1, True], repeat=3)
    ]
    write("d.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    vwlite("d.jsonl --label y --drop a,b,c --with_columns a,b,c --predictions_table t.jsonl")
    written = map(json.loads, Path("t.jsonl").read_text().splitlines())
    assert [repr(list(row.values())[:3]) for row in written] == [
        repr(list(row.values())[1:]) for row in rows
    ]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_line_that_never_became_cells_has_empty_ones(suffix):
    write("d.csv", "y,a,b,c\n" + "1,p,q,r\n" * 9 + "1,short\n")
    vwlite(f"d.csv --label y --skip_bad_lines --with_columns a,b,c --predictions_table t.{suffix}")
    table = (pl.read_csv if suffix == "csv" else pl.read_parquet)(f"t.{suffix}")
    assert table.row(8)[:3] == ("p", "q", "r")
    assert table.row(9) == (None,) * table.width


@pytest.mark.parametrize(("kept", "names"), [("all", "a,b,c"), ("3-4", "b,c"), ("c", "c")])
def test_an_empty_file_does_not_decide_the_kept_columns(kept, names):
    write("d.csv", "y,a,b,c\n1,p,q,r\n")
    vwlite("d.csv --label y -f m")
    write("empty.csv", "")
    run = f"-t -i m --with_columns {kept} --predictions_table"
    vwlite(f"{run} alone.csv d.csv")
    vwlite(f"{run} after.csv empty.csv d.csv")
    assert Path("after.csv").read_text() == Path("alone.csv").read_text()
    vwlite(f"{run} none.csv empty.csv")
    assert Path("none.csv").read_text().startswith(f"{names},prediction")


@pytest.mark.parametrize(("kept", "warns"), [("all", True), ("a,all", True), ("a,b", False)])
def test_all_names_the_columns_of_later_files_that_it_leaves_out(kept, warns):
    write("d.csv", "y,a,b\n1,p,q\n")
    write("reordered.csv", "b,a,y\nq,p,1\n")
    write("wider.csv", "y,a,note,b\n1,p,hello,q\n")
    vwlite("d.csv --label y -f m")
    run = f"-t -i m --with_columns {kept} --predictions_table t.csv d.csv reordered.csv"
    assert "leaves out" not in vwlite(run).stderr
    assert ("wider.csv also has note, which" in vwlite(f"{run} wider.csv").stderr) == warns
    assert pl.read_csv("t.csv")["b"].to_list() == ["q"] * 3
