"""An option or a field of the input either changes the result, or draws a warning."""

import json
import random
from pathlib import Path

import pytest

from tests.support import numbers, random_lines, vw, vwlite, write
from vwlite.registry.rules import RULE_FLAGS, RULE_OPTIONS

LOGISTIC = "--loss_function logistic"
LEARNERS = ["", "--sgd", *(f"--{name}" for name in RULE_FLAGS)]
VALUES = {
    **dict.fromkeys(["initial_weight", "constant", "ftrl_alpha", "learning_rate"], 0.07),
    **dict.fromkeys(["power_t", "decay_learning_rate", "max_norm", "bias_rate", "cd_tol"], 0.3),
    **dict.fromkeys(["initial_t", "ftrl_beta", "batch_size", "adagrad_eps"], 3),
    **dict.fromkeys(["selector_top_k", "cd_rounds", "early_terminate"], 1),
    **{"l1": 0.01, "l2": 0.01, "feature_selector": "cyclic", "classweight": "1:3"},
    **{"min_prediction": -0.1, "max_prediction": 0.1, "logistic_min": -2, "logistic_max": 2},
}


def outcome(arguments):
    """Return the saved model's scores, and whether the run refused or said it ignored something."""
    result = vwlite(f"{arguments} {LOGISTIC} -f model --quiet", status=None)
    if result.status:
        return None, True
    vwlite("d.vw -t -i model -p p")
    return Path("p").read_text(), "does nothing" in result.stderr or "ignores" in result.stderr


def test_every_option_of_a_learner_is_tried():
    assert VALUES.keys() >= RULE_OPTIONS


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("others", ["", "--noconstant"])
def test_options(learner, others):
    run = f"{write('d.vw', ''.join(random_lines(200)))} {learner} {others}"
    plain, warned = outcome(run)
    assert not warned
    for name, value in VALUES.items():
        scores, warned = outcome(f"{run} --{name} {value}")
        assert scores is None or warned == (scores == plain), name


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("fields", [" 3 ", " 1 0.7 "], ids=["importance", "base"])
def test_fields(learner, fields):
    lines = random_lines(200, extras=False)
    plain, _ = outcome(f"{write('d.vw', ''.join(lines))} {learner}")
    lines[::2] = [line.replace(" ", fields, 1) for line in lines[::2]]
    scores, warned = outcome(f"{write('e.vw', ''.join(lines))} {learner}")
    assert warned == (scores == plain)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--classweight 0:3,1:2", "--classweight does nothing for the label 0"),
        ("--passes 2 --holdout_off --holdout_after 5", "--holdout_after does nothing"),
        ("--permutations", "--permutations does nothing"),
        ("--coin --l1 1 --sweep ftrl_alpha=1,2", "--l1 does nothing for --coin"),
        ("--pistol --initial_weight 1 --tune", "--initial_weight does nothing"),
        (f"{LOGISTIC} --binary --link logistic", "--link does nothing with --binary"),
    ],
)
def test_combinations(flags, message):
    said = vwlite(f"{write('d.vw', ''.join(random_lines(200)))} --quiet {flags}").stderr
    assert message in said
    assert said.count("does nothing") == 1


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_feature_is_not_none(learner):
    for line, has_none in ("1 | a\n", False), ("1 |\n", True):
        said = vwlite(f"{write('d.vw', line)} {learner} --quiet").stderr
        assert ("no example has a feature" in said) == has_none


def clicks():
    rng = random.Random(0)
    lines = (f"{int(rng.random() < 0.06 * (1 + at % 5))} | a{at % 5}\n" for at in range(2000))
    return write("d.vw", "".join(lines))


@pytest.mark.parametrize("loss", ["squared", "logistic", "hinge", "quantile", "poisson"])
@pytest.mark.parametrize(
    ("link", "suited"), [("logistic", "logistic"), ("glf1", "logistic"), ("poisson", "poisson")]
)
def test_a_link_must_suit_the_loss(loss, link, suited):
    remedy = f"--loss_function {suited}"
    runs = [f"--loss_function {loss} --link {link} -f linked", "-t -i linked"]
    runs += [f"-t -i plain --link {link}", f"-t -i plain --link {link} {remedy}"]
    vwlite(f"{clicks()} --loss_function {loss} -f plain")
    for flags in runs:
        assert (remedy in vwlite(f"d.vw --quiet {flags}").stderr) == (loss != suited), flags


@pytest.mark.parametrize("loss", ["squared", "logistic"])
def test_a_model_of_vw_shows_its_loss_by_its_range(loss):
    vw(f"-d {write('d.vw', ''.join(random_lines(200)))} --loss_function {loss} -f theirs")
    said = vwlite("d.vw -t -i theirs --link logistic --quiet").stderr
    assert (LOGISTIC in said) == (loss != "logistic")


def test_calibration_is_that_of_the_predictions_written():
    vwlite(f"{clicks()} --link logistic -p p --metrics_file m.json")
    positives = sum(line[0] == "1" for line in Path("d.vw").read_text().splitlines())
    found = json.loads(Path("m.json").read_text())["calibration"]
    assert found == pytest.approx(numbers("p").sum() / positives, rel=1e-5)
    assert found > 2
    assert "calibration" not in vwlite("d.vw --link poisson").stderr


def test_a_table_without_features_is_told_of_its_columns():
    data = write("d.csv", "y,x\n1,5\n2,6\n")
    assert "each column is dropped" in vwlite(f"{data} --label y --drop x").stderr


@pytest.mark.parametrize(("lowest", "warns"), [(0.01, True), (0, True), (-5, False)])
def test_a_limit_that_was_meant_for_the_probability(lowest, warns):
    said = vwlite(f"{clicks()} {LOGISTIC} --min_prediction {lowest}").stderr
    assert ("needs scores below 0" in said) == warns
