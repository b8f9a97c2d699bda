"""--coord_descent in a run: outputs, resuming, holdout, memory, and the options that it meets."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.descent import DESCENT, by_round, problem, solution, solve
from tests.models import same_files, weights
from tests.support import assert_same_predictions, numbers, random_lines, vwlite, write
from vwlite.core import limits
from vwlite.options.config import SELECTORS
from vwlite.readers.text import line_blocks

LOGISTIC = f"{DESCENT} --loss_function logistic"


@pytest.fixture(autouse=True)
def _several_batches(monkeypatch):
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 4096)


@pytest.mark.parametrize(("labels", "flags"), [("binary", ""), (3, "--oaa 3")])
def test_predictions_and_figures_are_the_final_models(labels, flags):
    write("d", "".join(random_lines(300, labels)))
    trained = vwlite(f"{LOGISTIC} {flags} -q ab -d d -f m -r trained")
    tested = vwlite("-t -i m -d d -r tested")
    assert_same_predictions("trained", "tested")
    assert trained.loss == pytest.approx(tested.loss, abs=2e-6)
    assert trained.figure("number of examples") == 300
    assert trained.figure("accuracy") == tested.figure("accuracy")


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize(("labels", "flags"), [("logistic", ""), (3, "--oaa 3")])
def test_a_bare_i_goes_on_with_the_rounds_exactly(selector, labels, flags):
    flags += f" {LOGISTIC} --feature_selector {selector} --l1 0.01 -d {problem(labels).write()}"
    whole = vwlite(f"{flags} --cd_rounds 4 -f whole")
    vwlite(f"{flags} --cd_rounds 2 -f m")
    assert by_round(vwlite("-i m -d d -f m")) == by_round(whole)[2:]
    assert np.array_equal(weights("m"), weights("whole"))


def test_a_converged_model_moves_only_for_another_problem():
    vwlite(f"{LOGISTIC} --feature_selector cyclic -d {problem().write()} -f m")
    assert not by_round(vwlite("-i m -d d"))
    assert by_round(vwlite("-i m -d d --l2 0.1"))
    assert by_round(vwlite(f"-i m -d {problem(seed=1).write()}"))


def test_bare_weights_are_a_warm_start():
    cold = vwlite(f"{LOGISTIC} -d {problem().write()} --predict_only_model -f m")
    warm = vwlite("-i m -d d --cd_tol 0 --cd_rounds 1")
    assert by_round(warm) == pytest.approx(by_round(cold)[-1:], abs=1e-6)


@pytest.mark.parametrize(("penalty", "kept"), [("0", True), ("0.1", False)])
def test_a_penalty_clears_the_weights_that_no_example_has(penalty, kept):
    [before, _] = solve(f"--l2 {penalty}", "2 | 0:1\n-2 | 0:-1\n")
    vwlite(f"-i m -d {write('other', '1 | 1:1')} -f m")
    assert before > 1
    assert solution("m", 1)[0, 0] == before * kept


def test_unlabelled_weightless_and_bad_rows_are_not_learned_and_keep_their_place():
    lines = problem().lines()
    idle = "| 0:9 40:1\n1 0 | 41:1\nyes | 1\n1 | 0:3e38 0:3e38\n"
    vwlite(f"{LOGISTIC} -d {write('plain', ''.join(lines))} -f plain.m")
    write("d", "".join([*lines[:150], idle, *lines[150:]]))
    assert "d:153:" in vwlite(f"{LOGISTIC} -d d", status=1).stderr
    result = vwlite(f"{LOGISTIC} -d d --skip_bad_lines -f m -p p")
    assert "skipped 2 bad lines" in result.stderr
    assert np.array_equal(weights("m"), weights("plain.m"))
    assert np.flatnonzero(np.isnan(numbers("p"))).tolist() == [152, 153]
    assert len(numbers("p")) == 204


@pytest.mark.parametrize("flags", ["--sparse_weights", "-c", "--threads 1"])
def test_storage_caches_and_threads_change_nothing(flags):
    common = f"{LOGISTIC} --oaa 3 -d {problem(3).write()}"
    vwlite(f"{common} -r plain")
    for _ in range(2):
        vwlite(f"{common} {flags} -r r")
        assert same_files("r", "plain")


@pytest.mark.parametrize("way", ["--holdout_after 40", "--holdout_period 2", "--validation held"])
def test_rows_held_out_stop_the_rounds_and_choose_the_model(way):
    lines = problem(rows=80, width=30).lines()
    learned, held = (lines[::2], lines[1::2]) if "period" in way else (lines[:40], lines[40:])
    write("learned", "".join(learned))
    write("held", "".join(held))
    write("d", "".join(learned if "validation" in way else lines))
    flags = f"{LOGISTIC} --feature_selector cyclic -l 0.1"
    result = vwlite(f"{flags} -d d {way} -f m")
    losses = by_round(result, "loss")
    best = np.argmin(losses) + 1
    assert 1 < best == len(losses) - 3
    assert result.loss == min(losses) == pytest.approx(vwlite("-t -i m -d held").loss, abs=1e-6)
    vwlite(f"{flags} -d learned --cd_rounds {best} -f alone")
    assert np.array_equal(weights("m"), weights("alone"))


def test_it_says_what_memory_it_needs_and_refuses_early_what_cannot_fit(monkeypatch):
    path = problem(rows=3000).write()
    shown = re.search(r"in about ([\d,]+) bytes", vwlite(f"{LOGISTIC} -d {path}").stderr)
    needed = int(shown[1].replace(",", ""))
    monkeypatch.setattr(limits, "usable_memory", lambda: needed // 4)
    refusal = vwlite(f"{LOGISTIC} -d {path} -f m", status=1).stderr
    assert "a learner that streams" in refusal
    assert int(re.search(r"first ([\d,]+) examples", refusal)[1].replace(",", "")) < 1000
    assert not Path("m").exists()


@pytest.mark.parametrize(
    "flags",
    [
        "--passes 2",
        "--checkpoint_every 5",
        "--resume",
        "--save_per_pass",
        "--sweep l2=1,2",
        "--tune",
        "--confidence",
        "--ftrl",
    ],
)
def test_options_refused_by_name(flags):
    message = vwlite(f"{DESCENT} -d {problem().write()} -f m {flags}", status=2).stderr
    assert flags.split()[0] in message
    assert "--coord_descent" in message


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--loss_function hinge", 2, "squared or logistic loss, not hinge"),
        ("--cd_rounds 1 --loss_function logistic", 0, "raise --cd_rounds"),
        ("-l 0.1", 0, "--learning_rate does nothing for --feature_selector centred"),
        ("--selector_top_k 2", 0, "--selector_top_k does nothing"),
        ("--shuffle", 0, "--shuffle does not change"),
    ],
)
def test_says_what_is_amiss(flags, status, message):
    assert message in vwlite(f"{DESCENT} -d {problem().write()} --quiet {flags}", status).stderr


def test_the_order_of_the_rows_does_not_matter():
    lines = problem().lines()
    expected = solve("--cd_tol 1e-9", "".join(lines), 12)
    for flags, order in (("", sorted(lines)), ("--shuffle", lines)):
        result = vwlite(f"{DESCENT} --cd_tol 1e-9 {flags} -d {write('d', ''.join(order))} -f m")
        assert "sorted by label" not in result.stderr
        np.testing.assert_allclose(solution("m", 12)[:, 0], expected, atol=1e-6)


def test_a_save_command_cannot_save_half_a_model():
    result = vwlite(f"{DESCENT} -d {write('d', '1 | a' + chr(10) + 'save|')} -f m")
    assert "no model until it has read all its input" in result.stderr
