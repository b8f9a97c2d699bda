"""Random flags on random examples, through vwlite and through VW's wheel.

VWLITE_SEEDS=5000 tries more than the usual number.
"""

import os

import pytest

from tests.random_runs import LEARNERS, RUN_FLAGS, random_run, some_of
from tests.support import (
    assert_parity,
    assert_same_loss,
    assert_same_predictions,
    vw,
    vwlite,
    write,
)

SEEDS = int(os.environ.get("VWLITE_SEEDS", "160"))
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


def two_files(run):
    print(run.model_flags)  # shown on failure
    # VW's saved clock counts unlabelled examples, unlike its running one, so the first has none.
    write("first.txt", run.lines(unlabelled=False))
    write("second.txt", run.lines())


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_same_command_gives_the_same_numbers(seed):
    run = random_run(seed)
    write("train.txt", run.lines())
    flags = f"{run.model_flags} {run.output_flags} {some_of(run.rng, RUN_FLAGS)}"
    print(flags)  # shown on failure
    ours, theirs = assert_parity(f"{flags} -d train.txt")
    for figure in ("weighted example sum", "total feature number"):
        assert ours.figure(figure) == theirs.figure(figure)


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
