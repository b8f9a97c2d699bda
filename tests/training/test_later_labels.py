"""Labels that are missing, alike or spelled anew, above all in a later day's rows."""

import json
import re
import warnings
from pathlib import Path

import pandas as pd
import pytest

from tests.daemon.daemons import serving
from tests.models import same_files
from tests.support import vwlite, write
from vwlite import Workspace


def day(labels, name="d.csv", times=60):
    rows = (f"{label},x{at}\n" for at, label in enumerate(labels.split(",")))
    return write(name, "y,x\n" + "".join(rows) * times)


@pytest.mark.parametrize("source", ["d.csv", "d.jsonl", "d.parquet", "dicts", "frame"])
def test_missing_spares_a_label_that_is_one_of_the_models_words(source):
    vwlite(f"{day('low,unknown,high')} --label y --oaa 3 -f m")
    write("d.csv", "y,x\nunknown,x1\ngone,x0\nlow,unknown\n")
    write("twin.csv", "y,x\nunknown,x1\n,x0\nlow,\n")
    vwlite("twin.csv -i m -f twin")
    frame = pd.read_csv("d.csv")
    frame.to_parquet("d.parquet")
    write("d.jsonl", "".join(json.dumps(row) + "\n" for row in frame.to_dict("records")))
    flags = "-i m --missing unknown --missing gone"
    if "." in source:
        workspace = Workspace(f"{flags} -d {source}")
    else:
        (workspace := Workspace(flags)).learn(
            frame if source == "frame" else frame.to_dict("records")
        )
    assert (workspace.weights == Workspace(i="twin").weights).all()


@pytest.mark.parametrize(
    ("labels", "flags", "warning"),
    [
        ("0,1", "", None),
        ("0,1,", "", "did not learn from 60 rows with no label\n"),
        ("0,1,", "-t", "did not measure 60 rows with no label\n"),
        ("0,1,", "-p p", None),
        ("0,1,", "-t -r r", None),
        ("0,1,2", "-p p --missing 2", "with no label (empty, or a word of --missing)"),
        ("0,0", "", "all 120 labelled examples have the same label"),
        ("0,0", "-t", None),
        ("0", "", None),
        ("-1,1", "", "labels from 0 to 1, but these are -1 and 1"),
        ("no,yes", "-t --label_words no --label_words yes", "--label_words parts the classes"),
        ("0,1", "-t --binary", "but --binary parts the classes at 0"),
        ("0,1", "-t --loss_function logistic", "but logistic loss parts the classes at 0"),
        ("0,1", "--loss_function logistic", "trained with squared loss, whose scores are on"),
        ("0,1", "--loss_function quantile", None),
    ],
)
def test_a_day_that_would_spoil_the_model_or_its_figures_is_warned_of(labels, flags, warning):
    vwlite(f"{day('0,1')} --label y -f m")
    said = vwlite(f"{day(labels)} -i m {flags} --quiet").stderr
    about_labels = re.findall(r".*(?:label|scale|parts).*\n", said)
    assert [warning in line for line in about_labels] == [True] * bool(warning)


@pytest.mark.parametrize("flags", ["--loss_function hinge", "--oaa 2 --indexing 0", "--binary"])
def test_labels_of_0_and_1_suit_a_model_that_learned_them_as_classes(flags):
    vwlite(f"{day('0,1')} --label y {flags} -f m")
    assert "warning" not in vwlite(f"d.csv -i m {flags}").stderr


def test_new_words_are_named_and_another_case_is_warned_of():
    vwlite(f"{day('low,high')} --label y --oaa 5 -f m")
    said = vwlite(f"{day('low,mid')} -i m -f m").stderr
    assert "1 label came, 0 went; new are mid" in said
    assert "learned apart" not in said
    assert "'Low' is new, and learned apart from 'low'" in vwlite(f"{day('Low')} -i m").stderr


def test_a_code_that_has_lost_its_zeros_is_warned_of():
    vwlite(f"{day('01,02')} --label y --oaa 9 --label_words 01 --label_words 02 -f m")
    assert "learned apart" not in vwlite(f"{day('10,20')} -i m").stderr
    assert "'1' is new, and learned apart from '01'" in vwlite(f"{day('1,2')} -i m").stderr


def test_a_list_of_only_the_new_words_is_refused():
    vwlite(f"{day('a,b,c')} --label y --oaa 3 -f m")
    said = vwlite(f"{day('d')} -i m --oaa 4 --label_words d", status=2).stderr
    assert "once for each of a, b, c, and then for each new word" in said
    vwlite("d.csv -i m --oaa 6 -f roomy")
    assert "once for each of a, b, c, d," in vwlite("d.csv -i roomy --label_words e").stderr


def test_rows_that_are_only_predicted_bring_no_warning_about_their_labels():
    vwlite(f"{day('0,1')} --label y -f m")
    with serving("-i m") as daemon:
        daemon.exchange('{"x": "x0"}\n{"x": "x0", "y": 1}\n')
        assert daemon.stop() == 0
    assert "no label" not in daemon.log
    with warnings.catch_warnings(action="error"), Workspace(f="lines") as workspace:
        workspace.learn("1 | a")
        workspace.predict(["1 | a"] * 150)


def test_classes_that_count_from_0_take_no_words():
    vwlite(f"{day('0,1')} --label y --oaa 2 -f m")
    said = vwlite(f"{day('a,b')} -i m --label_words a --label_words b", status=2).stderr
    assert "counts them from 0" in said


def test_the_word_that_is_positive_already_may_be_given():
    vwlite(f"{day('no,yes')} --label y -f m")
    vwlite("d.csv -i m --positive yes -f told")
    vwlite("d.csv -i m -f plain")
    assert same_files("told", "plain")
    assert "disagrees" in vwlite("d.csv -i m --positive no", status=2).stderr


def test_a_day_without_its_header_is_told_of_no_header():
    vwlite(f"{day('no,yes')} --label y -f m")
    write("bare.csv", Path("d.csv").read_text().partition("\n")[2])
    assert "give --no_header" in vwlite("bare.csv -i m", status=1).stderr


def test_coordinate_descent_warns_that_it_forgets_other_rows():
    assert "forgets" not in vwlite(f"{day('0,1,1')} --label y --coord_descent -f m").stderr
    assert "forgets" not in vwlite("d.csv -i m -t").stderr
    assert "forgets" in vwlite(f"{day('0,1')} -i m").stderr


def test_two_spellings_of_the_only_number_are_named():
    said = vwlite(f"{day('01,1')} --label y --find_classes", status=1).stderr
    assert "'01' and '1' are one number" in said


@pytest.mark.parametrize(("labels", "warns"), [("-1,1", True), ("1,0", False)])
def test_a_merge_of_labels_on_two_scales_is_warned_of(labels, warns):
    vwlite(f"{day('0,1')} --label y -f a")
    vwlite(f"{day(labels)} --label y -f b")
    assert ("from -1 to 1" in vwlite("--merge a --merge b -f m").stderr) == warns


def test_a_model_of_only_ones_or_of_costs_has_no_scale_to_keep():
    vwlite(f"{day('1')} --label y -f ones")
    assert "scale" not in vwlite(f"{day('-1,1')} -i ones").stderr
    for name, cost in ("a", 0), ("b", -1):
        vwlite(["-d", write("d.vw", f"1:{cost}:0.5 | x\n2:1:0.5 | x\n"), "--cb", "2", "-f", name])
    assert "warning" not in vwlite("--merge a --merge b -f m").stderr
