import gzip
import random
from pathlib import Path

import pytest
from safetensors.numpy import load_file

from tests.models import metadata
from tests.support import (
    assert_same_predictions,
    numbers,
    real_data,
    vw,
    vwlite,
    vwlite_process,
    write,
)


def write_both(count=300):
    rng = random.Random(0)
    rows = []
    for _ in range(count):
        indices = sorted(rng.sample(range(5000), rng.randint(0, 9)))
        pairs = " ".join(f"{index}:{rng.choice([1, 0.5, -2, 0])}" for index in indices)
        rows.append((rng.choice(["+1", "-1"]), pairs))
    write("a.libsvm", "".join(f"{label} {pairs}\n" for label, pairs in rows))
    write("a.vw", "".join(f"{label} | {pairs}\n" for label, pairs in rows))


@pytest.mark.parametrize("flags", ["", "--hash all", "--hash_seed 7 -q ::", "--ftrl --passes 2"])
def test_gives_the_model_of_the_same_vw_text(flags):
    write_both()
    for suffix in ("libsvm", "vw"):
        vwlite(f"-d a.{suffix} {flags} -f {suffix}.model")
    ours, theirs = "libsvm.model", "vw.model"
    assert metadata(ours, "settings") == metadata(theirs, "settings") | {"line_format": "libsvm"}
    assert metadata(ours, "state") == metadata(theirs, "state")
    for name in ("slots", "cells"):
        assert load_file(ours)[name].tobytes() == load_file(theirs)[name].tobytes()
    vwlite(f"--merge {ours} --merge {theirs} -f both")


def test_predicts_as_vw_does_on_the_same_text():
    write_both()
    vwlite("-d a.libsvm -p ours")
    vw("-d a.vw -p theirs")
    assert_same_predictions("ours", "theirs")


def test_comments_queries_blanks_and_missing_labels():
    write("plain.svm", "1 1:2 7:1\n-1 2:1\n1:2\n")
    write("odd.svm", "\ufeff# by hand\r\n 1\tqid:3  1:2 7:1 # a | b:c\r\n\r\n-1 2:1 9:nan \r\n1:2")
    vwlite("-d plain.svm -p plain")
    assert "1 missing value" in vwlite("-d odd.svm -p odd").stderr
    assert Path("odd").read_text() == Path("plain").read_text()
    assert numbers("odd")[2] > 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 3:x", "2:3: '3:x' is not a libsvm pair"),
        ("1 3", "2:3: '3' is not a libsvm pair"),
        ("1 a:1", "2:3: 'a:1' is not a libsvm pair"),
        ("1 3:", "2:3: '3:' is not a libsvm pair"),
        ("1 3:1:2", "libffm"),
        ("1 | a", "--vw_text"),
        ("1 3:1e39", "beyond float32"),
        ("1,2 3:1", "2:1: the label '1,2'"),
        ("1 3:1\r1 4:1", "carriage return"),
    ],
)
def test_bad_lines(line, message):
    write("a.libsvm", f"1 1:1\n{line}\n1 1:1\n")
    assert message in vwlite("-d a.libsvm", status=1).stderr
    assert vwlite("-d a.libsvm --skip_bad_lines").figure("number of examples") == 2


def test_comes_on_standard_input():
    assert vwlite_process("--libsvm", stdin="1 1:1\n0 2:1\n").figure("number of examples") == 2


def test_adult_income_equals_its_vw_text():
    path = real_data("a9a.libsvm.gz")
    lines = gzip.decompress(Path(path).read_bytes()).splitlines(keepends=True)
    write("a.vw", b"".join(line.replace(b" ", b" | ", 1) for line in lines))
    vwlite(f"-d {path} --ftrl --loss_function logistic -p ours")
    vwlite("-d a.vw --ftrl --loss_function logistic -p text")
    assert Path("ours").read_bytes() == Path("text").read_bytes()
