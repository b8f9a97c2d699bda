"""Random flags on random examples, through vwlite and through VW's wheel.

VWLITE_SEEDS=5000 tries more than the usual number.
"""

import os
import shlex

import numpy as np
import pytest
from vowpalwabbit.pyvw import get_all_vw_options

from tests.random_decisions import random_decisions
from tests.random_runs import LEARNERS, random_command, random_run, some_of
from tests.support import (
    assert_parity,
    assert_same_loss,
    assert_same_predictions,
    vw,
    vwlite,
    write,
)
from vwlite.options.config import OPTIONS

SEEDS = int(os.environ.get("VWLITE_SEEDS", "160"))
COMMANDS = 2 * SEEDS
each_learner = pytest.mark.parametrize("learner", LEARNERS)
each_seed = pytest.mark.parametrize("seed", range(SEEDS // 5 // len(LEARNERS)))


def assert_alike(our_flags, *others):
    """Each of the others is a program and its flags."""
    loss = vwlite(f"{our_flags} -p ours.p").loss
    for program, flags in others:
        print(program.__name__, flags)  # shown on failure
        other_loss = program(f"{flags} -p other.p").loss
        assert_same_predictions("ours.p", "other.p")
        assert_same_loss(loss, other_loss)


def assert_same_confidences(*paths):
    """A confidence is a quotient, and the FTRL family's divisor is a signed sum that can cancel.
    One above 1 in size is therefore judged by its inverse, in which rounding stays small."""
    ours, theirs = (np.loadtxt(path, usecols=[1], comments=None) for path in paths)
    large = np.abs(theirs) > 1
    with np.errstate(divide="ignore"):
        ours, theirs = (np.where(large, 1 / each, each) for each in (ours, theirs))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


def two_files(run):
    print(run.model_flags)  # shown on failure
    # VW's saved clock counts unlabelled examples, unlike its running one, so the first has none.
    write("first.txt", run.lines(unlabelled=False))
    write("second.txt", run.lines())


@pytest.mark.parametrize("seed", range(COMMANDS))
def test_the_same_command_gives_the_same_numbers(seed):
    flags, lines = random_command(seed)
    write("train.txt", lines)
    print(flags)  # shown on failure
    ours, theirs = assert_parity(f"{flags} -d train.txt")
    for figure in ("weighted example sum", "total feature number"):
        if "--active" in flags:  # whose importances are quotients
            assert ours.figure(figure) == pytest.approx(theirs.figure(figure), rel=1e-4)
        else:
            assert ours.figure(figure) == theirs.figure(figure)
    if "--active" in flags:
        assert ours.figure("total queries") == theirs.figure("total queries")
    if "--confidence" in flags:
        assert_same_confidences("ours.p", "theirs.p")


def test_every_numeric_option_that_vw_shares_is_drawn():
    theirs = {
        option.name
        for groups in get_all_vw_options().values()
        for _, options in groups
        for option in options
    }
    shared = {
        name
        for name in theirs & OPTIONS.keys()
        if OPTIONS[name].type in (int, float) and "daemon" not in OPTIONS[name].needs
    }
    assert len(shared) > 20
    words = {
        word.partition("=")[0]
        for seed in range(COMMANDS)
        for word in shlex.split(random_command(seed)[0])
    }
    words |= {
        word.partition("=")[0]
        for seed in range(SEEDS)
        for word in random_decisions(seed).flags.split()
    }
    drawn = {name for name, each in OPTIONS.items() if {each.flag, f"-{each.short}"} & words}
    assert {*shared, "confidence", "confidence_after_training", "active"} - drawn == set()


@each_seed
@each_learner
def test_a_model_of_vws_predicts_and_trains_on_as_in_vw(learner, seed):
    two_files(run := random_run(seed, learner))
    storage = some_of(run.rng, [["--sparse_weights"]])
    vw(f"{run.model_flags} {storage} -d first.txt -f resumable")
    vw(f"{run.model_flags} {storage} -d first.txt -f bare --predict_only_model")
    for use in ("-i bare -t", "-i resumable -t", "-i resumable"):
        flags = f"{use} {run.model_flags} {run.output_flags} -d second.txt"
        assert_alike(flags, (vw, flags))


@each_seed
@each_learner
def test_an_exported_model_predicts_and_trains_on_in_vw_with_no_flags(learner, seed):
    two_files(run := random_run(seed, learner))
    start = "--initial_weight 0.125" if "-b 10" in run.model_flags else ""
    vwlite(f"{run.model_flags} {start} -d first.txt -f native --export_vw resumable")
    vwlite("-t -i native -d /dev/null --export_vw bare --predict_only_model")
    for model, use in (("bare", "-t"), ("resumable", "-t"), ("resumable", "")):
        flags = f"{use} {run.output_flags} -d second.txt"
        exported = f"-i {model} {flags}"
        assert_alike(f"-i native {flags}", (vw, exported), (vwlite, exported))
