"""Tables as people and spreadsheets save them give the clean table's results."""

import json
import random
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from tests.support import vwlite, vwlite_process, write
from vwlite import DataError, Workspace

RANDOM = random.Random(0)
AMOUNTS = [RANDOM.randint(-(10**8), 10**8) // 10 ** RANDOM.randrange(7) / 100 for _ in range(200)]


def predictions(text, flags="", name="d.csv"):
    vwlite(f"{write(name, text)} --ftrl --label y {flags} -p out")
    return Path("out").read_text()


def table(cells):
    return "y,x\n" + "".join(f'{at % 3},"{cell}"\n' for at, cell in enumerate(cells))


def continental(number, separator):
    return f"{number:,.2f}".translate({ord(","): separator, ord("."): ","})


@pytest.mark.parametrize(
    "shown",
    [
        lambda x: f"{x:,.2f}",
        lambda x: f"${x:,.2f}",
        lambda x: f"{'-' * (x < 0)}£{abs(x):,.2f}",
        lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}",
        lambda x: f"{x:,.2f}".replace(",", "'").replace("-", "\N{MINUS SIGN}"),
        lambda x: continental(x, ".") + " €",
        lambda x: continental(x, "\N{NO-BREAK SPACE}"),
        lambda x: "R$ " + continental(x, "."),
        lambda x: f"{x:.0%}",
        lambda x: f"{abs(x):,.2f}{'-' * (x < 0)}",
        lambda x: continental(abs(x), ".") + "-" * (x < 0),
    ],
)
def test_displayed_numbers(shown):
    assert predictions(table(map(shown, AMOUNTS))) == predictions(table(AMOUNTS))


def test_indian_grouping_shows_that_commas_part_thousands():
    assert predictions(table(["80,000", "4,25,000"])) == predictions(table([80000, 425000]))


def test_an_ambiguous_comma_names_a_flag_for_each_reading():
    text = table(["8,500", "6,250", "1,125"])
    said = vwlite(f"{write('d.csv', text)} --label y", status=1).stderr
    for flag, clean in ("thousands", [8500, 6250, 1125]), ("decimal", [8.5, 6.25, 1.125]):
        assert f"--{flag}_comma" in said
        assert predictions(text, f"--{flag}_comma") == predictions(table(clean))


@pytest.mark.parametrize(("mark", "flag"), [(",", "--thousands_comma"), (".", "--thousands_point")])
def test_a_trailing_minus_does_not_show_the_decimal_mark(mark, flag):
    shown = f"y;x\n0;1{mark}200\n1;1{mark}234-\n2;5{mark}000\n"
    assert predictions(shown, flag) == predictions(table([1200, -1234, 5000]))


def test_a_model_remembers_that_commas_part_thousands():
    predictions(table(["1,200,000", "3"]), "-f m")
    scored = [predictions(table([cell]), "-t -i m") for cell in ("-1,500", -1500)]
    assert scored[0] == scored[1]


@pytest.mark.parametrize(
    "cell", ["1,23,4", "$$5", "5%%", "12kg", "--5", "$5%", "1999-", "-1.5-", "(1.5-)", ".-"]
)
def test_what_only_resembles_a_number_is_a_bad_line(cell):
    write("d.csv", table([*AMOUNTS, cell]))
    assert f"d.csv:202:2: {cell!r}" in vwlite("d.csv --label y", status=1).stderr


@pytest.mark.parametrize(
    ("word", "flags"), [("?", ""), ("-", "--missing=-"), ("-999", "--missing=-999")]
)
def test_words_for_a_missing_value(word, flags):
    cells = [word if at % 3 else at for at in range(40)]
    clean = ["" if cell == word else cell for cell in cells]
    assert predictions(table(cells), flags) == predictions(table(clean))


def test_a_missing_cell_can_be_a_feature():
    text = table([[0, "", 1][at % 3] for at in range(30)])
    twin = "".join(f"{at % 3} |x {['', 'x=NA', 'x'][at % 3]}\n" for at in range(30))
    vwlite(f"{write('d.vw', twin)} --ftrl -p twin")
    assert predictions(text, "--mark_missing") == Path("twin").read_text()


@pytest.mark.parametrize("encoding", ["cp1252", "latin1", "utf-16"])
def test_an_encoding_is_read_once_it_is_named(encoding):
    text = "y,note\n" + "good,the café was warm\nbad,cold soup for £9\n" * 5
    write("d.csv", text.encode(encoding))
    assert "--encoding" in vwlite("d.csv --label y --text note", status=1).stderr
    found = predictions(text.encode(encoding), f"--text note --encoding {encoding}")
    assert found == predictions(text, "--text note")


def test_lines_take_an_encoding_on_a_pipe():
    text = "1 | café\n-1 | thé\n" * 5
    found = vwlite_process("--encoding utf-16 -p /dev/stdout", stdin=text.encode("utf-16"))
    assert found.stdout == vwlite_process("-p /dev/stdout", stdin=text).stdout


def test_a_wrong_encoding_is_an_error():
    write("d.csv", "y,x\n1,é\n")
    assert "--encoding" in vwlite("d.csv --label y --encoding ascii", status=1).stderr
    assert "--encoding" in vwlite("d.csv --label y --encoding klingon", status=2).stderr


def test_columns_aligned_by_spaces():
    rows = [("x", "z", "y"), *((at / 2, at**2, at % 3) for at in range(30))]
    aligned = "".join(f"{x:>6} {z:<7} {y}  \n" for x, z, y in rows)
    clean = "".join(f"{x},{z},{y}\n" for x, z, y in rows)
    assert predictions(aligned, name="d.data") == predictions(clean)


def test_a_second_space_ends_an_empty_cell_where_spaces_separate():
    rows = [("y", "a", "b"), *((at % 3, "u" * (at % 2), at) for at in range(30))]
    spaced, clean = ("".join(f"{y}{gap}{a}{gap}{b}\n" for y, a, b in rows) for gap in " ,")
    assert predictions(spaced, "--csv_separator ' '") == predictions(clean)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("separator", ",;\t")
def test_blanks_after_separators(separator, line_end):
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("ab_", k=rng.choice([0, 1, 5, 30, 31, 32, 33, 100])))

    def scored(blanks):
        lines = (
            row[0] + "".join(separator + rng.choice(blanks) + cell for cell in row[1:]) + line_end
            for row in rows
        )
        flags = "--categorical a,b,c --with_columns all --predictions_table t.csv"
        return predictions("".join(lines), flags), Path("t.csv").read_text()

    rows = [["a", "y", "b", "x", "c"]]
    rows += [[word(), str(at % 3), word(), str(AMOUNTS[at]), word()] for at in range(200)]
    assert scored([" "]) == scored(["", " ", " ", "   "]) == scored([""])


def test_an_unknown_label_word_is_only_counted_when_testing():
    predictions("x,y\n1,low\n5,high\n", "-f m")
    write("new.csv", "x,y\n1,low.\n5,high.\n")
    assert vwlite("new.csv -t -i m -p p --quiet").stderr.count("warning") == 1
    assert len(Path("p").read_text().splitlines()) == 2


def test_files_that_a_shell_lists_after_one_flag():
    write("a.csv", table(range(5)))
    write("b.csv", table(range(7)))
    assert vwlite("-d a.csv b.csv --label y").figure("number of examples") == 12


@pytest.mark.parametrize("flags", ["--oaa 2", "--binary", "--loss_function logistic"])
def test_classes_may_look_like_amounts(flags):
    rows = "y,x\n{0},a\n{1},b\n{0},a\n{1},b\n"
    write("words.csv", rows.format("cheap", "dear"))
    write("amounts.csv", rows.format("10%", "20%"))
    losses = (vwlite(f"{name}.csv --label y {flags}") for name in ("words", "amounts"))
    assert len({each.figure("average loss") for each in losses}) == 1
    assert vwlite("amounts.csv --label y").figure("weighted label sum") == 0.6


@pytest.mark.parametrize("flag", ["--auto", "--find_classes"])
@pytest.mark.parametrize(
    ("plain", "displayed"),
    [
        (["0", "1"], ["0,0", "1,0"]),
        (["0.5", "1.5", "2.5"], ["0,5", "1,5", "2,5"]),
        (["500", "1000"], ["500", "1,000"]),
        (["0.05", "0.1"], ["5%", "10%"]),
        (["5", "10"], ["5 €", "10 €"]),
    ],
)
def test_the_task_is_found_from_labels_as_they_are_displayed(flag, plain, displayed):
    def metrics(labels):
        rows = (f"k{at % 7};{labels[at % 7 % len(labels)]}\n" for at in range(100))
        write("d.csv", "x;y\n" + "".join(rows))
        vwlite(f"d.csv --label y {flag} --metrics_file m")
        found = json.loads(Path("m").read_text())
        return sorted(found), found["average_loss"]

    assert metrics(displayed) == metrics(plain)


@pytest.mark.parametrize(
    ("trained", "flags"),
    [(["45.000", "950,5"], ""), (["9.500,50", "3"], ""), (["45.000", "3"], "--decimal_comma")],
)
def test_a_model_remembers_that_points_part_thousands(trained, flags):
    predictions(table(trained), f"{flags} --min_prediction=-1e9 --max_prediction 1e9 -f m")
    for shown, clean in ("1.500", 1500), ("1,500", 1.5), ("2.25", 2.25), ("1500.0", 1500):
        expected = predictions(table([clean]), "-t -i m")
        assert predictions(f"y;x\n0;{shown}\n", "-t -i m") == expected
    assert predictions("x\n1.500\n", "-t -i m") == predictions("x\n1500\n", "-t -i m")
    with_commas = vwlite(f"{write('d.csv', table(['1.500']))} -t -i m -p p")
    assert "like 1.234" in with_commas.stderr
    assert Path("p").read_text() == predictions(table([1.5]), "-t -i m")
    model = Workspace("-t -i m --quiet")
    assert model.predict({"x": "1.500"}) == model.predict({"x": 1500}) != model.predict({"x": 1.5})
    assert model.predict({"x": 1.125}) == model.predict({"x": "1,125"})


def test_decimal_commas_alone_do_not_make_a_point_part_thousands():
    predictions(table(["3,5", "950"]), "--min_prediction=-1e9 --max_prediction 1e9 -f m")
    assert predictions(table(["1.500"]), "-t -i m") == predictions(table([1.5]), "-t -i m")


def test_points_that_may_part_thousands_are_named():
    text = "y;x\n0;1.200 €\n1;950 €\n2;12.500 €\n"
    assert "give --decimal_comma if" in vwlite(f"{write('d.csv', text)} --label y").stderr
    for flag, clean in ("decimal", [1200, 950, 12500]), ("thousands", [1.2, 950, 12.5]):
        assert "1.234" not in vwlite(f"{write('d.csv', text)} --label y --{flag}_comma").stderr
        assert predictions(text, f"--{flag}_comma") == predictions(table(clean))
    assert "1.234" not in vwlite(f"{write('d.csv', text + '1;3.75')} --label y").stderr
    write("d.csv", table([*range(20), "1.200.000"]))
    assert "so give --decimal_comma" in vwlite("d.csv --label y", status=1).stderr


@pytest.mark.parametrize(
    ("shown", "word"),
    [("{:.2f}", "-9999"), ("{:.3f}", "-99.9"), ("{:,.0f}", "-9999"), ("{:.3e}", "-9999")],
)
@pytest.mark.parametrize("marks", [".,", ",."])
def test_a_number_for_a_missing_value_is_matched_in_any_spelling(shown, word, marks):
    numbers = [0.5, 1000, float(word), 3, 2000, float(word), 7]
    cells = [shown.format(each) for each in numbers[1:]]
    cells = [each.translate(str.maketrans(".,", marks)) for each in ("0.5", *cells)]
    clean = ["" if each == float(word) else each for each in numbers]
    assert predictions(table(cells), f"--missing={word}") == predictions(table(clean))


@pytest.mark.parametrize("labels", ["1.00 2.00 -999.00", "1,0 2,0 -999,0", "no yes -999.00"])
def test_a_missing_number_in_another_spelling_is_no_label_among_words(labels):
    first, second, missing = labels.split()
    shown, clean = (
        predictions("y;x\n" + f"{first};a\n{second};b\n{third};a\n" * 5, f"--find_classes {flag}")
        for third, flag in [(missing, "--missing=-999"), ("", "")]
    )
    assert shown == clean


def test_a_missing_fraction_is_matched_in_float32():
    model = Workspace(label="y", missing="-99.9", quiet=True)
    model.learn(pd.DataFrame({"y": [1.0, 2.0], "x": [1.0, 3.0]}))
    found = model.predict(pd.DataFrame({"x": [-99.9, None, -99.8]}, dtype="float32"))
    assert found[0] == found[1] != found[2]


def test_a_missing_number_that_float32_would_round_spares_its_neighbour():
    model = Workspace(label="y", missing="999999.99", quiet=True)
    model.learn(pd.DataFrame({"y": [1.0, 2.0], "x": [1e6, 3e6]}))
    found = model.predict(pd.DataFrame({"x": [999999.99, None, 1e6]}))
    assert found[0] == found[1] != found[2]


def test_the_header_that_pandas_adds_is_warned_of():
    frame = pd.DataFrame([[0, 1, 2, 7, 4], [1, 5, 6, 3, 8]])
    frame.to_csv("bare.csv", index=False, header=False)
    frame.to_csv("d.csv", index=False)
    assert "--header" not in vwlite("bare.csv --no_header --label 1 -f m").stderr
    assert "if it is a header, give --header" in vwlite("d.csv -t -i m").stderr
    vwlite("d.csv -t -i m --header -p p")
    vwlite("bare.csv -t -i m -p bare")
    assert Path("p").read_text() == Path("bare").read_text()


def test_a_missing_number_still_shows_the_decimal_mark():
    shown = predictions(table(["-999,00", "1.500", "2,250"]), "--missing=-999")
    assert shown == predictions(table(["", 1500, 2.25]))


def test_a_missing_number_is_no_class_but_a_code_like_it_is():
    write("d.csv", "y,x\n" + "0,a\n1,b\n-999.00,c\n" * 3)
    assert "chose --loss_function" in vwlite("d.csv --label y --find_classes --missing=-999").stderr
    write("d.csv", "y,x\n00,a\n01,b\n02,c\n")
    assert "chose --oaa 3" in vwlite("d.csv --label y --find_classes --missing 0").stderr


def test_a_new_column_shows_its_thousands_points_by_an_old_ones_commas():
    predictions("y;x\n1;2,5\n", "-f m --min_prediction=-1e9 --max_prediction 1e9")
    predictions("y;x;n\n3;1,5;1.200\n", "-i m --numeric n -f m")
    scored = (predictions(f"x;n\n1;{cell}\n", "-t -i m") for cell in ("1.200", "1200"))
    assert len(set(scored)) == 1


def test_what_only_resembles_the_missing_number_is_kept():
    for cells, word in (["999.000", "0,5"], 999), ([100000000, 3], 99999999), (["true", 3], 1):
        assert predictions(table(cells), f"--missing {word}") == predictions(table(cells))


def test_the_advice_for_a_databases_null_can_be_pasted():
    write("d.csv", table([*range(20), "\\N"]))
    advice = re.search(r"give (--missing \S+),", vwlite("d.csv --label y", status=1).stderr)[1]
    assert "1 missing value" in vwlite(["d.csv", "--label", "y", *shlex.split(advice)]).stderr
    model = Workspace(label="y", numeric="x", quiet=True)
    with pytest.raises(DataError, match=re.escape(r'missing="\\N"')):
        model.learn({"y": 1, "x": "\\N"})


@pytest.mark.parametrize("negative", ["-1.00", "-1,0"])
def test_the_negative_class_is_predicted_as_minus_one_in_any_spelling(negative):
    write("d.csv", "y;x\n" + f"{negative};a\n1;b\n" * 3)
    vwlite("d.csv --label y --loss_function logistic --predictions_table t.csv")
    assert {row.split(",")[0] for row in Path("t.csv").read_text().split()[1:]} == {"-1", "1"}


def test_truth_values_and_their_numbers_are_two_classes():
    write("a.csv", "y,x\n" + "1,a\n0,b\n" * 3)
    write("b.csv", "y,x\n" + "TRUE,a\nFALSE,b\n" * 3)
    mixed, clean = (
        vwlite(f"{files} --label y --find_classes") for files in ("b.csv a.csv", "a.csv a.csv")
    )
    assert mixed.loss == clean.loss


@pytest.mark.parametrize(
    ("labels", "typed", "plain"),
    [
        (("TRUE", "FALSE"), "--classweight TRUE:3", "--classweight true:3"),
        (("2.0", "4.0"), "--positive 2.0", "--positive 2"),
    ],
)
def test_an_option_may_spell_a_label_as_the_file_does(labels, typed, plain):
    text = "y,x\n" + "{},a\n{},b\n".format(*labels) * 3
    assert predictions(text, typed) == predictions(text, plain)
