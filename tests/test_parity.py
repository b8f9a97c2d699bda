"""The same command through vwlite and through VW's wheel."""

import gzip
import re

import numpy as np
import pytest

from tests.support import (
    assert_parity,
    assert_same_loss,
    assert_same_predictions,
    numbers,
    random_lines,
    real_data,
    vw,
    vwlite,
    write,
)

LEARNERS = ["--ftrl", "--pistol", "--coin", ""]
LOSSES = {
    "squared": "real",
    "classic": "real",
    "logistic": "binary",
    "hinge": "binary",
    "quantile --quantile_tau 0.3": "real",
    "expectile --expectile_q 0.25": "real",
    "poisson": "counts",
}


def data(labels="binary", count=300, **options):
    return write("train.txt", "".join(random_lines(count, labels, **options)))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss(learner, loss):
    # PiSTOL on an unbounded slope is chaotic, so only its first rows can be compared.
    chaotic = learner == "--pistol" and loss in ("squared", "classic", "poisson")
    flags = f"{learner} --loss_function {loss} -d {data(LOSSES[loss], 12 if chaotic else 300)}"
    assert_parity(flags)
    vwlite(f"{flags} -r ours.r")
    vw(f"{flags} -r theirs.r")
    assert_same_predictions("ours.r", "theirs.r")


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "flags",
    [
        "-q ab",
        "-q ba -q aa --cubic abc",
        "-q :: -b 22",
        "--interactions ::: --interactions aabc",
        "-b 4",
        "-b 28",
        "--hash all --hash_seed 7 --noconstant",
        "--link logistic",
        "--link glf1",
        "--binary",
        "--min_prediction -1.5 --max_prediction 0.5",
        "--passes 3",
        "--passes 3 --holdout_off -q ab",
        "--passes 12 --holdout_period 3 --early_terminate 2 -q ::",
        "--passes 2 --holdout_after 200",
        "--holdout_after 250",
        "--examples 77",
        "--classweight=-1:3,1:0.5",
        "--initial_weight 0.25",
    ],
)
def test_options(learner, flags):
    assert_parity(f"{learner} --loss_function logistic {flags} -d {data()}")


@pytest.mark.parametrize(
    "flags",
    [
        "--ftrl --ftrl_alpha 0.005 --ftrl_beta 0.1",
        "--ftrl --l1 0.5 --l2 2",
        "--coin --ftrl_alpha 1 --ftrl_beta 3",
        "--pistol --ftrl_alpha 4 --ftrl_beta 0.25 --loss_function quantile",
        "--sgd -l 0.05",
        "--sgd -l 0.05 --power_t 0.25 --initial_t 4",
        "--adaptive -l 0.25",
        "--adaptive -l 0.25 --power_t 0.4",
        "--normalized -l 0.5",
        "--normalized --invariant --power_t 0.75",
        "--invariant",
        "--adaptive --normalized",
        "-l 2 --power_t 0.25",
        "--initial_t 3",
        "--l1 0.001",
        "--l2 0.01",
        "--l1 0.0005 --l2 0.005 --passes 2 --holdout_off",
        "--l2 0.9 -l 2",
        "--decay_learning_rate 0.5 --passes 3 --holdout_off",
        "-C 1.5",
        "-l 0",
        "--link poisson",
    ],
)
def test_rates_and_penalties(flags):
    assert_parity(f"{flags} -d {data('real')}")


@pytest.mark.parametrize("learner", LEARNERS)
def test_soft_labels_and_bases(learner):
    lines = [f"{n % 5 / 2} 1 {n % 3 - 1} |a f{n % 7} g{n % 4}:2\n" for n in range(100)]
    write("soft.txt", "".join(lines))
    assert_parity(
        f"{learner} --loss_function logistic --logistic_min 0 --logistic_max 2 -d soft.txt"
    )


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("classes", [2, 3, 8, 11])
@pytest.mark.parametrize("flags", ["--probabilities", "--scores -q ab", "--scores --passes 3 -b 8"])
def test_one_against_all(learner, classes, flags):
    path = data(classes, 150, extras=False)
    ours, theirs = assert_parity(
        f"{learner} --oaa {classes} --loss_function logistic {flags} -d {path}"
    )
    if "--probabilities" in flags:
        assert_same_loss(*(each.figure("average multiclass log loss") for each in (ours, theirs)))


@pytest.mark.parametrize("flags", ["", "--ftrl", "--l1 0.0001 --l2 0.001", "--sgd -l 0.1"])
def test_one_against_all_with_squared_loss(flags):
    assert_parity(f"{flags} --oaa 4 -d {data(4, extras=False)}")


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("saving", ["", "--predict_only_model"])
def test_predicting_from_a_saved_model(learner, saving):
    flags = f"{learner} --loss_function logistic -q ab -d {data()} {saving}"
    write("test.txt", "".join(random_lines(100, seed=1)))
    vwlite(f"{flags} -f ours.m")
    vw(f"{flags} -f theirs.m")
    ours = vwlite("-t -i ours.m -d test.txt -p ours.p")
    theirs = vw("-t -i theirs.m -d test.txt -p theirs.p --loss_function logistic")
    assert_same_predictions("ours.p", "theirs.p")
    assert_same_loss(ours.loss, theirs.loss)


@pytest.mark.parametrize(
    "flags",
    [
        "--ftrl --confidence",
        "--coin --confidence --link logistic",
        "--pistol --confidence --confidence_after_training",
        "--confidence",
        "--confidence --initial_t 0.1",
        "--confidence --classweight 1:2",
        "--coin --confidence --classweight 1:2",
        "--confidence --confidence_after_training",
        "--sgd -l 0.1 --confidence --confidence_after_training",
        "--sgd -l 0.1 --confidence",
        "--normalized -l 0.5 --confidence",
    ],
)
def test_confidence(flags):
    # Positive values only: VW's signed sum can nearly cancel, and its inverse is then all rounding.
    write("train.txt", "".join(random_lines(200, extras=False)).replace(":-1", ""))
    assert_parity(f"{flags} --loss_function logistic -d train.txt")
    ours, theirs = (np.loadtxt(path, usecols=[1]) for path in ("ours.p", "theirs.p"))
    assert_same_predictions(ours, theirs)


@pytest.mark.parametrize("learner", [*LEARNERS, "-l 10 --initial_t 10", "--sgd -l 0.1"])
@pytest.mark.parametrize("loss", ["logistic", "squared"])
def test_active_learning(learner, loss):
    flags = f"{learner} --active --simulation --mellowness 0.0001 --random_seed 5"
    ours, theirs = assert_parity(f"{flags} --loss_function {loss} -d {data(extras=False)}")
    assert 0 < ours.figure("total queries") == theirs.figure("total queries") < 300


def test_an_example_that_nothing_can_move_is_no_query():
    write("d", "1 | a\n-1 | b\n1 | a:-1 b\n" * 3 + "1 | c d:-1\n")
    flags = "--ftrl --active --simulation --noconstant --initial_weight 0.25 --min_prediction 0.5"
    ours, theirs = assert_parity(f"{flags} --max_prediction 1 -d d")
    assert ours.figure("total queries") == theirs.figure("total queries") < 10


@pytest.mark.parametrize("learner", ["--pistol", "--coin"])
def test_the_error_rate_with_class_weights(learner):
    assert_parity(f"{learner} --binary --classweight 1:2 --loss_function logistic -d {data()}")


@pytest.mark.parametrize(
    ("labels", "flags"),
    [
        ("binary", "--ftrl --loss_function logistic"),
        ("binary", "--coin --loss_function hinge -P 40"),
        ("binary", "--loss_function quantile --quantile_tau 0.25 -P 1.5"),
        ("binary", "--ftrl --passes 4 --binary"),
        ("real", "--ftrl -q ab --ignore_linear a"),
        (3, "--ftrl --oaa 3"),
    ],
)
def test_progress_table_and_summary(labels, flags):
    def report(result):
        text = re.sub(r"\[info\].*\n", "", result.stderr)
        return text[text.index("average  since") :].split("total feature number")

    number = r"-?\d+\.?\d*"
    (ours, our_end), (theirs, their_end) = map(report, assert_parity(f"{flags} -d {data(labels)}"))
    assert our_end.splitlines()[0] == their_end.splitlines()[0]
    assert re.sub(r"\d", "0", ours) == re.sub(r"\d", "0", theirs)
    assert_same_predictions(*(np.array(re.findall(number, text), float) for text in (ours, theirs)))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("criteo.vw.gz", "--loss_function logistic"),
        ("criteo.vw.gz", "--loss_function logistic -b 22 -q ic --examples 1500"),
        ("avazu.vw.gz", "--loss_function logistic --passes 3"),
        ("rcv1_small.dat.gz", "--loss_function logistic --passes 2 --holdout_off"),
        ("sms_spam.vw.gz", "--loss_function logistic --ngram 2"),
        ("a9a.vw.gz", "--loss_function logistic"),
        ("0002.dat", ""),
    ],
)
def test_real_data(learner, name, flags):
    assert_parity(f"{learner} {flags} -d {real_data(name)}")


def test_criteo_figures():
    trained = vwlite(f"--ftrl --loss_function logistic -d {real_data('criteo.vw.gz')} -f m")
    tested = vwlite(f"-t -i m -d {real_data('criteo_test.vw.gz')} -p p")
    assert (round(trained.loss, 4), round(tested.loss, 4)) == (0.5607, 0.5825)
    assert len(numbers("p")) == 800


def test_77_classes_of_real_text():
    with gzip.open(real_data("banking77.vw.gz")) as source:
        lines = source.readlines()
    write("train.txt", b"".join(np.random.default_rng(0).permutation(lines)[:1000]))
    assert_parity("--ftrl --oaa 77 -b 22 --loss_function logistic --scores -d train.txt")


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("--loss_function poisson", "1 | a:2\n1 | b c\n0 |\n1 |\n"),  # a loss, but no slope
        ("--loss_function logistic --l1 0.01 --noconstant", "1 | a\n1 |\n1 | a\n"),  # no features
    ],
)
def test_examples_that_move_no_weight(flags, text):
    assert_parity(f"{flags} -d {write('d', text)}")
