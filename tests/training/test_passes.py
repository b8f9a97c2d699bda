import os
import random
from pathlib import Path

import numpy as np
import pytest

from tests.models import same_files, weights
from tests.support import assert_same_loss, numbers, random_lines, vwlite, write
from vwlite.metrics.run_stats import PassLosses

OVERFITS = "--ftrl --loss_function logistic -q :: --ftrl_alpha 1"


@pytest.fixture(autouse=True)
def _data():
    write("d", "".join(random_lines(300)))
    write("v", "".join(random_lines(100, seed=1)))


@pytest.mark.parametrize("ending", ["--passes 30", "--passes 3", "--passes 3 --predict_only_model"])
def test_the_saved_model_is_the_best_pass(ending):
    result = vwlite(f"{OVERFITS} -d d --holdout_after 200 {ending} -f m --save_per_pass")
    write("held", "".join(random_lines(300)[200:]))
    losses = [
        vwlite(f"-t -i m.{n} -d held").loss for n in range(1, int(result.figure("passes used")) + 1)
    ]
    assert np.argmin(losses) < len(losses) - 1
    assert_same_loss(result.loss, min(losses))
    assert same_files("m", f"m.{np.argmin(losses) + 1}")


def test_an_empty_holdout_set_runs_every_pass():
    result = vwlite(f"--passes 9 -d {write('d', '1 | a')} -f m")
    assert result.figure("passes used") == 9
    assert "holdout set is empty" in result.stderr
    assert "undefined (no holdout)" in result.stderr


def test_blank_lines_take_no_holdout_position():
    write("spaced", "\n \n".join(random_lines(300)))
    assert vwlite("--passes 2 -d spaced").loss == vwlite("--passes 2 -d d").loss


def test_the_end_of_a_run_is_the_end_of_a_pass():
    for flags in (
        "--decay_learning_rate 0.5",
        "--adagrad --batch_size 7",
        "--pegasos --batch_size 7",
    ):
        vwlite(f"{flags} -d d --passes 2 --holdout_off -f both")
        vwlite(f"{flags} -d d -f m")
        vwlite("-i m -d d -f m")
        assert same_files("m", "both")


def test_performance_counters_restart_unless_preserved():
    vwlite("-d d -f m")
    assert vwlite("-i m -d d").figure("number of examples") == 300
    assert vwlite("-i m -d d --preserve_performance_counters").figure("number of examples") == 600


def test_counters_pass_2_to_the_32():
    from vwlite.formats.model_files import open_snapshot, save_snapshot

    vwlite("-d d -f m")
    with open_snapshot("m") as snapshot:
        near = {"examples": 2**32 - 5, "features": 2**32 - 5}
        save_snapshot(snapshot._replace(totals=snapshot.totals | near), "old")
    result = vwlite("-i old -d d --preserve_performance_counters")
    assert result.figure("number of examples") == 2**32 + 295
    assert result.figure("total feature number") > 2**32 + 295


@pytest.mark.parametrize("learner", ["--ftrl --ftrl_alpha 1", "--adagrad --batch_size 7"])
def test_validation_scores_each_pass_and_holds_nothing_out(learner):
    flags = f"{learner} --loss_function logistic -q :: -d d"
    result = vwlite(f"{flags} --passes 30 --validation v -f m -p p")
    passes = int(result.figure("passes used"))
    assert passes < 30
    assert_same_loss(result.loss, vwlite("-t -i m -d v").loss)
    assert len(numbers("p")) == 300 * passes
    vwlite(f"{flags} --passes {passes - 3} --holdout_off -f plain")
    assert (weights("m") == weights("plain")).all()


@pytest.mark.parametrize(
    ("text", "cause"), [("1 | a\nx | a\n", "v:2:1: "), ("| a\n", "no labelled")]
)
def test_a_faulty_validation_file_is_found_before_training(text, cause):
    assert cause in vwlite(f"-d d --validation {write('v', text)} -p p", status=1).stderr
    assert not os.path.exists("p")


def test_a_model_of_lines_takes_no_table_to_validate_on():
    write("v.csv", "y,x\n1,a\n")
    assert "the model is not trained on one" in vwlite("-d d --validation v.csv", status=2).stderr


def test_the_lines_that_are_skipped_in_a_validation_file_are_counted():
    write("v", "1 | a\n" + "x | a\n" * 15)
    said = vwlite("-d d --validation v --skip_bad_lines --passes 2 --metrics_file j").stderr
    for text in said, Path("j").read_text():
        assert text.count("skipped 15 bad lines of the validation file") == 1


def test_the_save_command():
    lines = random_lines(20)
    write(
        "d", "".join([*lines[:10], "save_early\n", "1 'saved | a\n", "'save |\n", *lines[10:], "x"])
    )
    result = vwlite("--ftrl -d d -f m -p p", status=1)
    assert "--allow_save_paths" in result.stderr
    assert not os.path.exists("early")
    assert len(numbers("p")) == 21
    vwlite(f"--ftrl -d {write('first', ''.join(lines[:10]) + '1 | a')} -f expected")
    assert same_files("m", "expected")
    vwlite("--ftrl -d d --allow_save_paths --skip_bad_lines")
    assert os.path.exists("early")
    assert (
        "would overwrite"
        in vwlite(f"-d {write('d', '1 | a' + chr(10) + 'save_d')} --allow_save_paths").stderr
    )


def test_the_best_pass_is_the_first_with_the_least_loss():
    rng, passes = random.Random(0), PassLosses()
    for _ in range(200):
        passes.append(rng.randrange(50) / 8)
        assert passes.best_pass == passes.losses.index(min(passes.losses))


@pytest.mark.parametrize(
    ("classes", "flags", "warns"),
    [
        (10, "--oaa 10", True),
        (2, "", True),
        (10, "--oaa 10 --holdout_period 11", False),
        (7, "--oaa 7", False),
        (10, "--oaa 10 --validation v", False),
    ],
)
def test_labels_that_cycle_in_step_with_the_holdout_are_warned_of(classes, flags, warns):
    write("d", "".join(f"{at % classes + 1} | a{at % classes}\n" for at in range(3000)))
    write("v", "1 | a0\n" * 300)
    assert ("come in a cycle" in vwlite(f"-d d --passes 2 --shuffle {flags}").stderr) == warns
