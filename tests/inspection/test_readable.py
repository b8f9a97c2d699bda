"""--readable_model and --invert_hash: the wheel's files, and weights that predict as the model."""

import os
import re
import resource
import subprocess
from pathlib import Path

import pytest

from tests.support import COMMAND, capped, numbers, random_lines, vw, vwlite, vwlite_process, write

OPTIONS = ["--readable_model", "--invert_hash"]
BOTH = "--quiet --readable_model {0}.r --invert_hash {0}.i"


def read(path):
    """The header's lines, the figures of the run by name, and each slot's numbers by its label."""
    header, rest = re.split(r"^:[01]\n", Path(path).read_text(), maxsplit=1, flags=re.MULTILINE)
    lines = rest.splitlines()
    count = 18 * rest.startswith("initial_t ")
    figures = dict(line.rsplit(" ", 1) for line in lines[:count])
    cells = dict(line.rsplit(":", 1) for line in lines[count:])
    return (
        header.splitlines(),
        {name: float(figure) for name, figure in figures.items()},
        {label: list(map(float, cell.split())) for label, cell in cells.items()},
    )


def assert_same_cells(ours, theirs):
    assert list(ours) == list(theirs) != []
    for label, cell in theirs.items():
        assert ours[label] == pytest.approx(cell, rel=2e-4, abs=1e-4), label


def assert_same_files():
    for kind in "ri":
        ours, theirs = read(f"ours.{kind}"), read(f"theirs.{kind}")
        assert ours[0] == theirs[0]
        assert list(ours[1]) == list(theirs[1])
        assert ours[1] == pytest.approx(theirs[1], rel=1e-4)
        assert_same_cells(ours[2], theirs[2])


def test_the_wheels_text_exactly():
    write("d", "1 'one |a x y:2 |b z\n-1 2 |b z w c:red | k :3 5\n1 |a x |c é\n")
    vwlite(f"-d d -q ab {BOTH.format('ours')}")
    vw(f"-d d -q ab {BOTH.format('theirs')}")
    for kind in "ri":
        assert Path(f"ours.{kind}").read_text() == Path(f"theirs.{kind}").read_text()


@pytest.mark.parametrize("form", ["", "--predict_only_model"])
@pytest.mark.parametrize(
    ("labels", "flags"),
    [
        ("real", "-l 0.2 --power_t 0.4 --id note --noconstant -b 5"),
        ("real", "--sgd -l 0.02 --l1 0.001 --l2 0.01"),
        ("real", "--adaptive -l 0.5"),
        ("real", "--normalized --invariant -l 0.1 -b 22"),
        ("real", "--initial_weight 0.25 -b 7"),
        ("binary", "--loss_function logistic --link logistic -q :: --cubic abc"),
        ("binary", "--binary --ngram a3 --ngram 2 --skips 1 -q ab --ignore_linear a --ignore c"),
        ("binary", "--affix +1a,-1 --redefine a:=c --hash all --hash_seed 3"),
        ("binary", "--ftrl --l1 1 --min_prediction -2 --max_prediction 3"),
        ("binary", "--pistol --loss_function logistic"),
        ("binary", "--coin"),
        (3, "--oaa 3 -q ab"),
        (3, "--oaa 3 --initial_weight 0.5 -b 8 --indexing 1 --loss_function logistic"),
        (11, "--oaa 11 --ftrl --loss_function logistic"),
    ],
)
def test_the_files_are_the_wheels(labels, flags, form):
    write("d", "".join(random_lines(40, labels, extras=False)))
    vwlite(f"-d d {flags} {form} {BOTH.format('ours')}")
    vw(f"-d d {flags} {form} {BOTH.format('theirs')}")
    assert_same_files()


@pytest.mark.parametrize("use", ["-d few -t", "-d few --predict_only_model", "-d /dev/null"])
@pytest.mark.parametrize("flags", ["--l1 0.001 --l2 0.001", "--ftrl --oaa 3"])
def test_a_saved_model_is_shown_as_the_wheel_shows_it(flags, use):
    lines = random_lines(40, 3, extras=False)
    write("d", "".join(lines))
    write("few", "".join(lines[:3]))
    for name, program in (("ours", vwlite), ("theirs", vw)):
        program(f"-d d {flags} -f {name}")
        program(f"-i {name} {flags} {use} {BOTH.format(name)}")
    for kind in "ri":
        ours, theirs = read(f"ours.{kind}"), read(f"theirs.{kind}")
        assert ours[0] == theirs[0]
        assert ours[1].get("l2_state") == pytest.approx(theirs[1].get("l2_state"))
        assert_same_cells(ours[2], theirs[2])


def test_a_loaded_model_lists_the_parts_that_were_added_to_sgd():
    write("d", "1 | a\n")
    for name, program in (("ours", vwlite), ("theirs", vw)):
        program(f"-d d --sgd --adaptive --normalized --invariant -f {name}")
        program(f"-i {name} -d d {BOTH.format(name)}")
    assert read("ours.r")[0] == read("theirs.r")[0]


def test_classes_from_zero_are_in_the_wheels_order():
    write("d", "0 | a\n2 | b\n1 | a c\n0 | c\n")
    vwlite("-d d --oaa 3 --invert_hash ours")
    vw("-d d --oaa 3 --indexing 0 --invert_hash theirs")
    assert_same_cells(read("ours")[2], read("theirs")[2])


@pytest.mark.parametrize("classes", [1, 3])
@pytest.mark.parametrize(
    "flags",
    [
        "--adagrad --l1 0.01 --l2 0.01 --batch_size 3",
        "--pegasos --passes 3 --shuffle",
        "--decay_sgd -l 0.01",
        "--coord_descent --l1 0.01",
        "--predict_only_model --sweep b=20,22 --sweep learner=ftrl,decay_sgd",
        "--predict_only_model --passes 20 --l2 0.001 -l 3 --sparse_weights",
    ],
)
def test_the_named_weights_predict_as_the_saved_model(flags, classes):
    lines = random_lines(100, classes if classes > 1 else "binary", extras=False)
    write("d", "".join(lines))
    vwlite(f"-d d {flags} {'--oaa 3' * (classes > 1)} -f m --invert_hash i")
    vwlite("-t -i m -d d -r r --min_prediction -1000 --max_prediction 1000")
    weights = {label.rpartition(":")[0]: weight for label, [weight] in read("i")[2].items()}
    for line, scores in zip(lines, numbers("r"), strict=True):
        values = {"Constant": 1}
        for space, *words in (segment.split(" ") for segment in line.strip().split("|")[1:]):
            for name, _, value in (word.partition(":") for word in words if word):
                values[f"{space}^{name}".lstrip("^")] = float(value or 1)
        for suffix, score in zip(["", "[1]", "[2]"], scores, strict=False):
            total = sum(value * weights.get(name + suffix, 0) for name, value in values.items())
            assert total == pytest.approx(score, abs=2e-4, rel=1e-4)


def test_a_cache_made_without_names_is_rebuilt_with_them():
    write("d", "".join(random_lines(100)))
    vwlite("-d d --passes 2 --invert_hash uncached")
    vwlite("-d d -c")
    alone = "--cache_file d.cache --no_stdin --passes 2 --invert_hash"
    assert "give the data with -d" in vwlite(f"{alone} never", status=1).stderr
    vwlite("-d d -c --passes 2 --invert_hash built")
    vwlite(f"{alone} cached")
    assert len({Path(name).read_text() for name in ("uncached", "built", "cached")}) == 1


@pytest.mark.parametrize(
    ("file", "text", "names"),
    [
        ("d.csv --label y", "y,age,city\n1,3.5,Paris\n", {"age^age", "city^city=Paris"}),
        ("d.libsvm", "1 3:0.5 70:1\n", {"3", "70"}),
    ],
)
def test_other_formats_have_names(file, text, names):
    write(file.split()[0], text)
    vwlite(f"-d {file} --invert_hash i")
    assert {label.partition(":")[0] for label in read("i")[2]} == {*names, "Constant"}


def test_a_resumed_run_names_all_its_input():
    write("d", "1 | a\nbad | line\n1 | b\n")
    vwlite("-d d -f m --invert_hash resumed", status=1)
    write("d", "1 | a\n1 | b\n")
    vwlite("-d d -f m --invert_hash resumed --resume")
    vwlite("-d d --invert_hash whole")
    assert Path("resumed").read_text() == Path("whole").read_text()


@pytest.mark.parametrize("option", OPTIONS)
def test_places_that_cannot_be_written(option):
    write("d", "1 | a\n")
    write("m", "old")
    for path in (".", "d/under_a_file", "/proc/nowhere/m", ""):
        assert vwlite(["d", option, path], status=1).stderr.startswith("error: cannot write")
    for clash in ("d", "m -f m"):
        assert "would overwrite" in vwlite(f"d {option} {clash}", status=2).stderr
    if os.path.exists("/dev/full"):
        assert "/dev/full: No space left" in vwlite(f"d -f m {option} /dev/full", status=1).stderr
    assert Path("m").read_text() == "old"


@pytest.mark.parametrize("option", OPTIONS)
def test_a_write_that_fails_halfway_keeps_the_old_files_and_leaves_no_litter(option):
    write("d", "".join(random_lines(200)))
    old = [write(name, "old") for name in ("m", "text")]
    limit = capped(resource.RLIMIT_FSIZE, 5000)
    assert "cannot write" in vwlite_process(f"d -q :: -f m {option} text", 1, **limit).stderr
    assert [Path(name).read_text() for name in old] == ["old", "old"]
    assert set(os.listdir()) == {"d", *old}


def test_a_closed_pipe_ends_quietly():
    write("d", "".join(random_lines(200)))
    command = [*COMMAND, "d", "--quiet", "--initial_weight", "0.001", "--readable_model", "stdout"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"Version 9.11.9\n"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (141, b"")


def test_a_run_that_shows_no_names_loads_none_of_this():
    write("d", "1 | a\n")
    imported = vwlite_process("d -f m", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "vwlite.training.job" in imported
    assert not re.search(r"vwlite\.\w+\.(inspection|tracer|stats|audit|readable)", imported)
