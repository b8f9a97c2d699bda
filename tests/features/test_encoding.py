"""Views and text features, against VW on lines in which plain Python has spelled them out."""

import math
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.models import metadata
from tests.support import assert_same_predictions, vw, vwlite, vwlite_process, write
from vwlite import Workspace

LEARNER = "--ftrl -b 24 --loss_function logistic"
KNOTS = [-2, 0, 1, 5]


def assert_means(lines, flags, spelled_out, their_flags=""):
    vwlite(f"-d {write('ours.vw', ''.join(lines))} {LEARNER} {flags} -p ours")
    vw(f"-d {write('theirs.vw', ''.join(spelled_out))} {LEARNER} {their_flags} -p theirs")
    assert_same_predictions("ours", "theirs")


def hats(name, value):
    shares = (np.interp(value, KNOTS, unit) for unit in np.eye(len(KNOTS)))
    return " ".join(f"{name}{at}:{share:.8f}" for at, share in enumerate(shares) if share)


def numbers_and_labels(count=300):
    rng = random.Random(0)
    for _ in range(count):
        x, z = rng.randint(-12, 28) / 4, rng.randint(-12, 28) / 4
        yield (1 if x * z + rng.gauss(0, 2) > 2 else -1), x, z


@pytest.mark.parametrize(
    ("view", "twin"),
    [
        ("3:-2,0,1,5", lambda x: hats("x", x)),
        ("exact", lambda x: f"is{x}"),
        ("linear:1,2,-1,4", lambda x: f"x:{(min(max(x, -1), 4) - 1) / 2}"),
    ],
)
def test_a_view_replaces_its_number(view, twin):
    rows = list(numbers_and_labels())
    assert_means(
        [f"{y} |a x:{x} z:{z}\n" for y, x, z in rows],
        f"--view a|x@{view}",
        [f"{y} |a z:{z} |v {twin(x)}\n" for y, x, z in rows],
    )


def test_a_cross_of_views_is_every_product():
    rows = list(numbers_and_labels())
    assert_means(
        [f"{y} |x x:{x} |z z:{z}\n" for y, x, z in rows],
        "--view x@3:-2,0,1,5 --view z@3:-2,0,1,5 --cross x@3,z@3",
        [f"{y} |x {hats('x', x)} |z {hats('z', z)}\n" for y, x, z in rows],
        "-q xz",
    )


def test_an_absent_number_is_zero_unless_it_is_marked_as_missing():
    cells = ["x:3", "", "x=NA"]
    assert_means(
        [f"{at % 2 * 2 - 1} |x {cells[at % 3]}\n" for at in range(60)],
        "--view x@3:-2,0,1,5",
        [f"{at % 2 * 2 - 1} |v {[hats('x', 3), 'x1', 'none'][at % 3]}\n" for at in range(60)],
    )


def test_an_imputed_number_has_that_values_features_and_stays_marked():
    cells = ["x:3", "", "x=NA"]
    twins = [hats("x", 3), "x1", f"{hats('x', 2)} none"]
    assert_means(
        [f"{at % 2 * 2 - 1} |x {cells[at % 3]}\n" for at in range(60)],
        "--view x@impute:2 --view x@3:-2,0,1,5",
        [f"{at % 2 * 2 - 1} |v {twins[at % 3]}\n" for at in range(60)],
    )
    assert "needs another view of x" in vwlite("ours.vw --view x@impute:2", status=2).stderr
    twice = "ours.vw --view x@exact --view x@impute:2 --view x@impute:3"
    assert "imputes x with more than one value" in vwlite(twice, status=2).stderr


@pytest.mark.parametrize("flags", ["--auto", "--piecewise all", "-i old --numeric x"])
@pytest.mark.parametrize("missing", [0, 19, 20])
def test_a_number_that_is_hardly_ever_missing_is_imputed_as_its_median(flags, missing):
    frame = pd.DataFrame(numbers_and_labels(301 + missing), columns=["y", "x", "z"])
    frame["y"] = frame["x"] ** 2 + 100
    frame.loc[301:, "x"] = None
    frame.drop(columns="x").to_csv("old.csv", index=False)
    frame.to_csv("d.csv", index=False)
    vwlite("old.csv --label y --piecewise all -f old")
    vwlite(f"d.csv --label y {flags} -f m")
    imputed = [each for each in metadata("m", "settings")["view"] if "x@impute" in each]
    assert imputed == [f"x@impute:{frame['x'].median():g}"] * (missing < 20)
    if not missing:
        rows = [{"x": x, "z": 0} for x in (None, frame["x"].median())]
        absent, usual = Workspace(i="m").predict(rows)
        assert absent == usual


def texts(words):
    rng = random.Random(0)
    for _ in range(200):
        text = rng.choices(words, k=rng.randrange(7))
        yield (1 if words[0] in text else -1), text


def group(name, features, norm):
    features = list(dict.fromkeys(features)) if norm else features
    value = norm / math.sqrt(len(features) or 1) if norm else 1
    return f"|{name} " + " ".join(f"{each}:{value:.8f}" for each in features)


@pytest.mark.parametrize("norm", [0, 1, 3])
@pytest.mark.parametrize(
    ("words", "lengths"),
    [
        (["a", "be", "naïve", "banana", "bananas", "école"], (3, 4, 5)),
        (["好吃", "不好吃", "服务很满意", "慢"], (1, 2, 3)),
    ],
)
def test_pairs_characters_and_their_norm(words, lengths, norm):
    def twin(text):
        pairs = [f"{one}+{other}" for one, other in pairwise(text)]
        wrapped = [f"<{word}>" for word in text]
        grams = [w[at : at + n] for w in wrapped for n in lengths for at in range(len(w) - n + 1)]
        return f"{group('t', text + pairs, norm)} {group('c', grams, norm)}"

    rows = list(texts(words))
    assert_means(
        [f"{y} |t {' '.join(text)}\n" for y, text in rows],
        f"--word_pairs t --char_ngrams t --text_norm {norm}",
        [f"{y} {twin(text)}\n" for y, text in rows],
    )


ENCODED = "--view x@3:-2,0,1,5 --word_pairs t --char_ngrams t --text_norm 1 --cross x@3,t"


@pytest.fixture
def mixed():
    pairs = zip(numbers_and_labels(), texts(["red", "green", "blue"]), strict=False)
    return write("d.vw", "".join(f"{y} |x x:{x} |t {' '.join(t)}\n" for (y, x, _), (_, t) in pairs))


@pytest.mark.parametrize("flags", ["--threads 1", "-c", "--top_features 3"])
def test_results_do_not_depend_on_how_the_rows_come(mixed, flags):
    vwlite(f"{mixed} {LEARNER} {ENCODED} -p plain")
    for _ in range(2):
        vwlite(f"{mixed} {LEARNER} {ENCODED} {flags} -p other")
        assert Path("other").read_text() == Path("plain").read_text()


def test_features_are_named_in_the_numbers_own_units(mixed):
    vwlite(f"{mixed} {LEARNER} {ENCODED} --invert_hash names")
    names = {line.rsplit(":", 2)[0] for line in Path("names").read_text().splitlines()}
    assert {"x@3^near_-2", "t^red^blue", "t@chars^<re", "x@3^near_5*t^green"} <= names


@pytest.mark.parametrize("view", ["x", "x@3", "x@3:1", "x@3:2,1", "x@linear:0,0,0,1", "x@3:0,inf"])
def test_a_malformed_view_is_refused(mixed, view):
    assert "--view takes" in vwlite(f"{mixed} --view {view}", status=2).stderr


def test_a_model_cannot_gain_an_encoding(mixed):
    vwlite(f"{mixed} -f m")
    assert "without --char_ngrams" in vwlite(f"{mixed} -i m --char_ngrams t", status=2).stderr


def test_a_view_is_in_the_group_that_its_number_is_moved_to():
    values = [at % 3 + 1 for at in range(60)]
    assert_means(
        [f"{at % 2 * 2 - 1} |a x:{x} |b y{at % 4}\n" for at, x in enumerate(values)],
        "--view a|x@exact --redefine n:=a -q nb",
        [f"{at % 2 * 2 - 1} |n x{x} |b y{at % 4}\n" for at, x in enumerate(values)],
        "-q nb",
    )


@pytest.mark.parametrize("view", [False, True])
def test_a_number_in_a_texts_namespace_is_no_word(view):
    rows = [(y, text, ["", 30, 70][at % 3]) for at, (y, text) in enumerate(texts(["hi", "so"]))]
    lines = "".join(f"{y},{age},{' '.join(text)}\n" for y, text, age in rows)
    for name, prefix in (("shared", "u|"), ("apart", "")):
        write("d.csv", f"y,{prefix}age,{prefix}note\n{lines}")
        flags = f"--text note --word_pairs note --char_ngrams note --text_norm 2 {LEARNER}"
        flags += f" --view {prefix}age@exact" * view
        vwlite(f"d.csv --label y --mark_missing {flags} -p {name}")
    assert_same_predictions("shared", "apart")


@pytest.mark.parametrize("line", ["{y} |u age:{age} {text}\n", "{y} |u {text} age:{age}\n"])
def test_a_number_with_a_view_among_a_lines_words_is_no_word(line):
    rows = [(y, text, at % 3 + 1) for at, (y, text) in enumerate(texts(["hi", "so"]))]
    pairs = [[f"{one}+{other}" for one, other in pairwise(text)] for _, text, _ in rows]
    assert_means(
        [line.format(y=y, age=age, text=" ".join(text)) for y, text, age in rows],
        "--word_pairs u --text_norm 2 --view u|age@exact",
        [
            f"{y} {group('t', text + more, 2)} |v is{age}\n"
            for (y, text, age), more in zip(rows, pairs, strict=True)
        ],
    )


def test_a_tables_row_as_a_line_has_its_number_among_the_words():
    write("d.csv", "y,u|age,u|note\n" + "1,3,hi there\n9,7,so long\n" * 9)
    vwlite("d.csv --label y --text note --word_pairs note --text_norm 1 -f m")
    of_line = Workspace(i="m", vw_text=True).predict("|u age:5 hi there")
    assert of_line == Workspace(i="m").predict({"u|age": 5, "u|note": "hi there"})


def test_a_cross_finds_a_curve_by_any_name_of_its_column():
    write("d.csv", "y,u|age,u|sex,site\n" + "1,3,f,a\n9,7,m,b\n4,7,f,a\n" * 9)
    for name in ("u|age", "age", "2"):
        run = f"d.csv --label y --view u|age@exact --cross {name},site --audit"
        said = vwlite_process(run).stdout
        assert "is_7*site^site=b" in said
        assert "sex=m*" not in said


@pytest.mark.parametrize(
    ("ngram", "warns"), [("2", True), ("t2", True), ("a2", False), ("1", False)]
)
def test_ngrams_of_a_texts_pairs_are_warned_of(ngram, warns):
    run = f"{write('d.vw', '1 |t hi there |a b c')} --word_pairs t --ngram {ngram}"
    assert ("leave --ngram out" in vwlite(run).stderr) == warns


@pytest.mark.parametrize(
    ("cross", "warns"),
    [("u,i", True), ("u|age,i", False), ("u,i --cross u|age,i", False), ("u,i -q ui", False)],
)
def test_a_cross_that_a_curve_takes_a_number_from_is_warned_of(cross, warns):
    write("d.vw", "".join(f"{at % 2} |u age:{at % 5 + 1} man |i hat\n" for at in range(30)))
    said = vwlite(f"d.vw --piecewise all --cross {cross}").stderr
    assert ("leaves out u|age" in said) == warns
