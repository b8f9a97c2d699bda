"""Under --mark_missing, a number that is nan gives the feature `name=NA`, in every input."""

import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from tests.fast_path import assert_parsers_agree, plain_text
from tests.support import assert_same_predictions, numbers, random_lines, vw, vwlite, write
from vwlite import hash_feature
from vwlite.sklearn import VWRegressor


def with_holes(lines, seed):
    rng = random.Random(seed)
    return "".join(
        f"{line.rstrip()} |{rng.choice(['h', 'holes:2', ''])} "
        + " ".join(f"{name}:{rng.choice(['nan', '0.5'])}" for name in ("x", "31", "n" * (seed + 2)))
        + "\n"
        for line in lines
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("flags", ["", "-q h: --hash_seed 5", "--hash all", "--invert_hash names"])
def test_a_line_is_learned_as_vw_learns_its_twin(seed, flags):
    text = with_holes(random_lines(300, seed=seed, extras=False), seed)
    said = vwlite(f"-d {write('d', text)} --mark_missing {flags} -p ours").stderr
    vw(f"-d {write('twin', text.replace(':nan', '=NA'))} {flags} -p theirs")
    assert_same_predictions("ours", "theirs")
    assert "missing value" not in said


@pytest.mark.parametrize("seed", range(10))
def test_the_fast_path_gives_the_same_rows(seed):
    text = plain_text(random.Random(seed), 200)
    assert_parsers_agree(text, mark_missing=True)
    whole = re.sub(rb"(?i):nan", b":1", text)
    assert assert_parsers_agree(whole, mark_missing=True) == assert_parsers_agree(whole)


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        *(("1 | 7:nan x:2", ""), ("1 7:nan 8:2", "--libsvm")),
        ('{"_label":1,"x":"long word","7":null,"y":"z"}', "--json"),
    ],
)
def test_the_mark_is_named_and_hashed_alike_in_each_format(line, flag):
    vwlite(f"-d {write('d', line)} {flag} --mark_missing --invert_hash names")
    assert f"\n7=NA:{hash_feature('7=NA')}:" in Path("names").read_text()


def test_a_number_without_a_name_is_still_dropped():
    said = vwlite(f"-d {write('d', '1 | a:nan :nan')} --mark_missing").stderr
    assert "dropped 1 missing value" in said


def test_a_cache_without_marks_is_not_taken_for_one_with_them():
    write("d", with_holes(random_lines(50, extras=False), 0))
    vwlite("-d d --mark_missing -p expected")
    vwlite("-d d --cache_file c")
    vwlite("-d d --cache_file c --mark_missing -p p")
    assert Path("p").read_text() == Path("expected").read_text()


@pytest.mark.parametrize("form", [np.asarray, csr_array, np.ma.masked_invalid, np.float32])
def test_a_matrix_and_libsvm_are_read_as_that_line_is(form):
    rng = np.random.default_rng(0)
    X = rng.choice([0, 0, 0, 0.5, np.nan], (60, 1200))
    y = rng.normal(size=len(X))
    pairs = [" ".join(f"{at}:{value}" for at, value in enumerate(row)) for row in X]
    write("d.svm", "".join(f"{label} {row}\n" for label, row in zip(y, pairs, strict=True)))
    write("twin", re.sub("(?m)^\\S+", r"\g<0> |", Path("d.svm").read_text().replace(":nan", "=NA")))
    vwlite("-d twin -f twin.model")
    vwlite("-d twin -t -i twin.model -p expected")
    model = VWRegressor(options={"mark_missing": True}).fit(form(X), y)
    assert_same_predictions("expected", model.predict(form(X))[:, None])
    model.save("m")
    vwlite("-d d.svm -t -i m -p p")
    assert_same_predictions("expected", "p")


def rows_with_sizes(count, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(10, 20, (count, 2))
    return X, X[:, 0] + rng.normal(size=count) / 10


def test_auto_learns_what_a_missing_number_of_a_matrix_means_as_of_a_frame():
    X, y = rows_with_sizes(1000, seed=0)
    X[::5, 0], y[::5] = np.nan, 40
    frame = pd.DataFrame(X, columns=["a", "b"])
    predicted = VWRegressor("auto").fit(X, y).predict(X)
    assert predicted[::5] == pytest.approx(40, abs=1)
    assert predicted == pytest.approx(VWRegressor("auto").fit(frame, y).predict(frame), abs=0.01)


@pytest.mark.parametrize("flags", ["--auto", "--piecewise size"])
def test_a_number_that_was_never_missing_is_imputed_as_its_median(flags):
    X, y = rows_with_sizes(1001, seed=1)
    y = -((y - 15) ** 2)  # for which --auto chooses a curve
    write("d", "".join(f"{label} |a size:{row[0]}\n" for label, row in zip(y, X, strict=True)))
    vwlite(f"-d d {flags} -f m")
    write("t", f"|a size:nan\n|a size:{np.median(X[:, 0])}\n|a size:0\n")
    vwlite("-d t -t -i m -p p")
    missing, median, zero = numbers("p")[:, 0]
    assert missing == median > zero + 2
