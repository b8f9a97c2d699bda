"""Random bandits, costs and sets of labels, through vwlite and through VW's wheel."""

import os
from pathlib import Path

import pytest

from tests.random_decisions import TASKS, assert_same_decisions, random_decisions
from tests.support import assert_same_loss, vw, vwlite, write

SEEDS = int(os.environ.get("VWLITE_SEEDS", "160"))
some_seeds = pytest.mark.parametrize("seed", range(max(SEEDS // 3, len(TASKS))))


def assert_alike(our_flags, program, flags):
    print(our_flags, "|", flags)  # shown on failure
    cache = "-k --cache_file vw.cache" if "--passes" in flags and program is vw else ""
    ours, theirs = vwlite(f"{our_flags} -p ours.p"), program(f"{flags} {cache} -p theirs.p")
    assert_same_decisions("ours.p", "theirs.p")
    assert_same_loss(ours.loss, theirs.loss)
    return ours, theirs


def two_files(seed):
    run = random_decisions(seed)
    write("first.txt", run.examples(unlabelled=False))
    write("second.txt", run.examples())
    return run.flags.replace("--passes 2 --holdout_off", "")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_same_command_gives_the_same_numbers(seed):
    run = random_decisions(seed)
    write("train.txt", run.examples())
    ours, theirs = assert_alike(f"{run.flags} -d train.txt", vw, f"{run.flags} -d train.txt")
    for figure in ("weighted example sum", "total feature number"):
        assert ours.figure(figure) == theirs.figure(figure)


@some_seeds
def test_a_model_of_vws_predicts_and_trains_on_as_in_vw(seed):
    flags = two_files(seed)
    vw(f"{flags} -d first.txt -f resumable")
    vw(f"{flags} -d first.txt -f bare --predict_only_model")
    flags = flags.replace("--random_seed 5", "")  # in whose place the file has the generator
    for use in ("-i bare -t", "-i resumable -t", "-i resumable"):
        assert_alike(f"{use} {flags} -d second.txt", vw, f"{use} {flags} -d second.txt")


@some_seeds
def test_an_exported_model_predicts_and_trains_on_in_vw_with_no_flags(seed):
    flags = two_files(seed)
    vwlite(f"{flags} -d first.txt -f native --export_vw resumable")
    vwlite("-t -i native -d /dev/null --export_vw bare --predict_only_model")
    vwlite("-t -i native -d /dev/null -f native_bare --predict_only_model")
    uses = [("native_bare", "bare", "-t"), ("native", "resumable", "-t")]
    if "cbify" not in flags:  # whose draws VW starts anew
        uses.append(("native", "resumable", ""))
    for own, exported, use in uses:
        for program in (vw, vwlite):
            assert_alike(
                f"-i {own} {use} -d second.txt", program, f"-i {exported} {use} -d second.txt"
            )


@some_seeds
def test_a_resumed_run_equals_an_unbroken_one(seed):
    flags = two_files(seed)
    vwlite(f"{flags} -d first.txt -d second.txt -f whole")
    vwlite(f"{flags} -d first.txt -f half")
    vwlite("-i half -d second.txt -f resumed --threads 1")
    assert Path("resumed").read_bytes() == Path("whole").read_bytes()
