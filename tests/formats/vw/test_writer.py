"""--export_vw, judged by VW's wheel. tests/test_differential.py crosses VW's own learners."""

import os
from pathlib import Path

import pytest

from tests.random_runs import FEATURE_FLAGS, random_run, some_of
from tests.support import (
    assert_same_loss,
    assert_same_predictions,
    random_lines,
    vw,
    vwlite,
    write,
)

OWN_LEARNERS = [
    "--adagrad --l1 0.001 --l2 0.01 --batch_size 3",
    "--pegasos",
    "--decay_sgd --l2 0.01",
    "--coord_descent --l1 0.001 --cd_rounds 5",
]


def data(labels="binary", replace=("", "")):
    for name, seed in (("first.txt", 0), ("second.txt", 1)):
        lines = random_lines(60, labels, seed, extras=False)
        write(
            name,
            "".join(replace[1] + line[1:] if line[0] == replace[0] else line for line in lines),
        )


def assert_vw_agrees(flags, use="-t"):
    said = vwlite(f"{flags} -d first.txt -f native --export_vw exported").stderr
    ours = vwlite(f"-i native {use} -d second.txt -p ours.p")
    theirs = vw(f"-i exported {use} -d second.txt -p theirs.p")
    assert_same_predictions("ours.p", "theirs.p")
    assert_same_loss(ours.loss, theirs.loss)
    return said


@pytest.mark.parametrize("saving", ["", "--predict_only_model"])
def test_the_header_and_weights_are_byte_for_byte_vws(saving):
    write("train.txt", "1 | 1:1 2:2\n-1 2 | 1:0.5\n1 | 2:4\n-1 | 1:2 2:-1\n")
    flags = f"--noconstant -b 4 --id note {saving} -d train.txt"
    vwlite(f"{flags} --export_vw ours")
    vw(f"{flags} -f theirs")
    ours, theirs = (Path(name).read_bytes() for name in ("ours", "theirs"))
    assert len(ours) == len(theirs)
    assert (ours[:72], ours[-32:]) == (theirs[:72], theirs[-32:])


@pytest.mark.parametrize("learner", OWN_LEARNERS)
@pytest.mark.parametrize("seed", range(4))
def test_learners_that_vw_lacks_predict_alike(learner, seed):
    run = random_run(seed)
    run.classes, run.labels = (3, ["1", "2", "3"]) if seed % 2 else (0, ["-1", "1"])
    write("first.txt", run.lines())
    write("second.txt", run.lines())
    flags = f"{learner} --loss_function logistic {some_of(run.rng, FEATURE_FLAGS)}"
    assert_vw_agrees(flags + " --oaa 3" * (seed % 2), "-t" + " --scores" * (seed % 2))


@pytest.mark.parametrize("learner", ["", "--coin", "--pegasos", "--initial_weight 0.5 -b 8"])
@pytest.mark.parametrize("classes", [3, 4])
def test_class_0_moves_to_the_front(learner, classes):
    data(classes, replace=(str(classes), "0"))
    flags = f"{learner} --oaa {classes} --loss_function logistic"
    assert_vw_agrees(flags, "-t --probabilities")
    assert_vw_agrees(flags)
    if learner not in ("--pegasos", "--coin"):  # coin's classes share state, so their order tells
        assert_vw_agrees(flags, "--scores")


@pytest.mark.parametrize(
    "flags",
    [
        "-q 'a ' --ignore_linear ' ' --affix '+2 ' --redefine ' :=c' --ngram ' 2'",
        "--keep ' a' --quadratic=-- --quadratic=-a",
        "-q é --ngram '\\xc32'",
        "-b 31 --sparse_weights -q ab",
        "--binary --link logistic",
        "--initial_t 3 --sparse_weights",
        "--initial_weight 0.25 -b 17",
        "--decay_learning_rate 0.5 --passes 2 --holdout_off",
        "--loss_function logistic --logistic_min -2 --logistic_max 3",
        "--passes 6 --holdout_period 3 -q ::",
        "--sweep learning_rate=0.1,1",
    ],
)
@pytest.mark.parametrize("use", ["-t", ""])
def test_settings_that_need_care(flags, use):
    data()
    for name in ("first.txt", "second.txt"):
        text = Path(name).read_text()
        write(
            name, text.replace("|b ", "|é " if "é" in flags else "|- " if "=-" in flags else "|b ")
        )
    assert_vw_agrees(flags, use + " --sparse_weights" * ("--sparse_weights" in flags))


@pytest.mark.parametrize("bound", ["--min_prediction -0.25", "--max_prediction 0.25"])
def test_one_bound_leaves_the_other_where_the_labels_put_it(bound):
    data("real")
    assert_vw_agrees(bound)


def test_the_parameter_of_a_former_loss_is_left_out():
    data()
    vwlite("--loss_function quantile --quantile_tau 0.25 -d first.txt -f start")
    assert_vw_agrees("-i start --loss_function hinge", use="")


def test_class_weights_are_asked_for_again():
    data()
    assert "--classweight" in assert_vw_agrees("--classweight 1:3", "--classweight 1:3")


def test_a_model_of_vws_goes_back():
    data()
    vw("--ftrl -q ab -d first.txt -f start")
    vwlite("-t -i start -d /dev/null --export_vw back")
    for model in ("start", "back"):
        vw(f"-i {model} -d second.txt -p {model}.p")
    assert Path("start.p").read_text() == Path("back.p").read_text()


@pytest.mark.parametrize("classes", ["", "--oaa 2"])
def test_a_tables_model_scores_its_rows_as_text(classes):
    rows = [(["no", "yes"][n % 3 == 0], n % 7 / 2, ["New York", "Oslo"][n % 2]) for n in range(40)]
    write("t.csv", "y,Age,City\n" + "".join(f"{y},{age},{city}\n" for y, age, city in rows))
    lines = (f"|age age:{age} |city city={city.replace(' ', '_')}\n" for _, age, city in rows)
    write("t.txt", "".join(lines))
    said = vwlite(f"-d t.csv --label y -q ac {classes} -f native --export_vw exported").stderr
    assert "each row as text" in said
    assert ("'yes' is 1" in said) == (not classes)
    for program, flags in (
        (vwlite, "-i native -d t.csv -p ours.p"),
        (vw, "-i exported -d t.txt -p theirs.p"),
    ):
        program(f"-t {flags}")
    if classes:
        assert Path("ours.p").read_text() == Path("theirs.p").read_text()
    else:
        assert_same_predictions("ours.p", "theirs.p")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--cross a,b", "--cross"),
        (r"-q 'a\x80'", "the constant"),
        ("--initial_weight 1 --sparse_weights", "--initial_weight"),
        ("--id 'two words'", "--id"),
        (f"--id {'x' * 512}", "--id"),
        ("--oaa 2 --named_labels 'a b,c'", "'a b'"),
        ("--oaa 2 --named_labels=--a,c", "'--a'"),
        ("-d t.csv --label y --text note", "--text note"),
        ("-d t.csv --label y --bucket n", "--bucket n"),
        ("-d t.csv --label y --oaa 3", "one for each class"),
    ],
    ids=lambda text: text[:30],
)
def test_what_vw_could_not_reproduce_is_refused_before_any_work(flags, message):
    data()
    write("t.csv", "y,n,note\nyes,1,a\nno,2,b\n")
    source = "" if "-d " in flags else "-d first.txt"
    said = vwlite(f"{flags} {source} -p p -f native --export_vw exported", status=2).stderr
    assert "--export_vw does not work with" in said
    assert message in said
    assert not any(map(os.path.exists, ("p", "native", "exported")))


def test_a_loaded_models_settings_are_checked_too():
    data()
    vwlite("--cross a,b -d first.txt -f native")
    assert "--cross" in vwlite("-t -i native -d first.txt --export_vw e", status=2).stderr
