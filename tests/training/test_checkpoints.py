import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.models import ONLINE_LEARNERS, flag, same_files
from tests.support import COMMAND, random_lines, vwlite, vwlite_process, wait_until, write
from vwlite.training.checkpoint import Checkpoints

LINES = random_lines(300)
TEXT = "".join(LINES)
FLAGS = "--ftrl --loss_function logistic -q :: --ftrl_alpha 1"


def broken_at(row):
    return "".join([*LINES[:row], "1 | a:1x\n", *LINES[row + 1 :]])


def assert_like_unbroken(flags, result=None):
    unbroken = vwlite(f"{flags} -d {write('whole', TEXT)} -f whole.m -p whole.p")
    assert same_files("m", "whole.m")
    assert same_files("p", "whole.p")
    assert not [name for name in os.listdir() if "checkpoint" in name or ".partial" in name]
    if result:
        assert (
            result.stderr.partition("finished run")[2]
            == unbroken.stderr.partition("finished run")[2]
        )


def crash_at_checkpoint(monkeypatch, count, arguments):
    """Stop as a power cut would, some way after a periodic checkpoint."""
    calls = []

    def save(*arguments):
        calls.append(None)
        if len(calls) > count:
            raise OSError("the power is cut")
        real_save(*arguments)

    real_save = Checkpoints.save
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", save)
        vwlite(arguments, status=1)


@pytest.mark.parametrize("learner", ONLINE_LEARNERS)
def test_repairing_a_bad_line_and_resuming(learner):
    flags = f"{flag(learner)} --loss_function logistic --batch_size 7 --l2 0.01 --passes 2"
    stopped = vwlite(f"{flags} -d {write('d', broken_at(123))} -f m -p p", status=1)
    assert "The work so far is in m.checkpoint" in stopped.stderr
    assert not os.path.exists("m")
    vwlite("-t -i m.checkpoint -d d --skip_bad_lines")
    assert_like_unbroken(flags, vwlite(f"{flags} -d {write('d', TEXT)} -f m -p p --resume"))


def test_a_line_that_overflows_can_be_repaired_too():
    write("d", broken_at(50).replace("a:1x", "a:1e30"))
    assert "d:51:1: " in vwlite(f"{FLAGS} -d d -f m -p p", status=1).stderr
    assert_like_unbroken(FLAGS, vwlite(f"{FLAGS} -d {write('d', TEXT)} -f m -p p --resume"))


@pytest.mark.parametrize("count", [1, 3, 5, 8])
@pytest.mark.parametrize(
    "extra",
    [
        "",
        "--shuffle",
        "--validation v -c",
        "--active --simulation --mellowness 0.001 --holdout_off",
    ],
)
def test_resuming_in_any_pass_with_early_stopping(monkeypatch, count, extra):
    flags = f"{FLAGS} --passes 9 {extra}"
    write("v", "".join(random_lines(50, seed=1)))
    command = f"{flags} -d {write('d', TEXT)} -f m -p p --checkpoint_every 100 --resume"
    crash_at_checkpoint(monkeypatch, count, command)
    resumed = vwlite(command)
    assert "resuming pass" in resumed.stderr
    assert_like_unbroken(flags, resumed)


@pytest.mark.parametrize(
    ("count", "changed"),
    [
        (2, TEXT.replace("f3", "g3", 1)),
        (2, "".join(LINES[1:])),
        (2, "".join(LINES[:99])),
        (4, TEXT + "1 | a\n"),
    ],
    ids=["edited", "line removed", "shortened", "grown after a whole pass"],
)
def test_a_change_to_what_was_learned_is_noticed(monkeypatch, count, changed):
    command = f"{FLAGS} --passes 3 -d {write('d', TEXT)} -f m --checkpoint_every 100 --resume"
    crash_at_checkpoint(monkeypatch, count, command)
    before = Path("m.checkpoint").read_bytes()
    write("d", changed)
    assert "has changed" in vwlite(command, status=1).stderr
    assert Path("m.checkpoint").read_bytes() == before


def test_lost_predictions_are_noticed():
    vwlite(f"{FLAGS} -d {write('d', broken_at(99))} -f m -p p", status=1)
    os.remove("p")
    assert "lacks the predictions" in vwlite(f"{FLAGS} -d d -f m -p p --resume", status=1).stderr


@pytest.mark.parametrize("extra", ["--holdout_after 250", "--passes 3 --cache_file c"])
def test_standard_input_goes_on_with_what_comes_next(extra):
    command = f"{FLAGS} {extra} -f m -p p --resume"
    assert "after line 99" in vwlite_process(command, status=1, stdin=broken_at(99)).stderr
    vwlite_process(command, status=1, stdin="".join(broken_at(200).splitlines(True)[99:]))
    vwlite_process(command, stdin="".join(LINES[200:]))
    assert_like_unbroken(f"{FLAGS} {extra}".replace("--cache_file c", ""))


def test_passes_over_standard_input_need_a_cache_file_to_go_on_with_the_rest():
    command = f"{FLAGS} --passes 2 -f m --resume"
    assert "--cache_file" in vwlite_process(command, status=1, stdin=broken_at(99)).stderr
    rest = "".join(LINES[99:])
    assert "only with --cache_file" in vwlite_process(command, status=2, stdin=rest).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_waiting_on_a_pipe(number):
    command = [*COMMAND, *FLAGS.split(), "-f", "m", "-p", "p"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stdin.write("".join(LINES[:100]))
        process.stdin.flush()
        wait_until(lambda: os.path.exists("p") and Path("p").read_text().count("\n") == 100)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert "--resume" in process.stderr.read()
    vwlite_process(f"{FLAGS} -f m -p p --resume", stdin="".join(LINES[100:]))
    assert_like_unbroken(FLAGS)


def test_a_signal_while_threads_run_leaves_only_the_checkpoint():
    write("d", TEXT * 30)
    arguments = (
        f"{FLAGS} -d d -c --passes 100000 --holdout_off --threads 4 -f m -p /dev/stdout --quiet"
    )
    with subprocess.Popen(
        COMMAND + arguments.split(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        process.stdout.readline()
        process.terminate()
        process.stdout.read()
    assert process.returncode == 143
    assert set(os.listdir()) - {"d.cache"} == {"d", "m.checkpoint"}


def test_sigkill_at_random_moments_leaves_whole_files_and_loses_nothing():
    """Nearly all of this run's time goes to saving, so that is where the kills land."""
    flags = f"{FLAGS} --passes 4 --holdout_off"
    vwlite(f"-d {write('d', TEXT)} -f m")
    old = Path("m").read_bytes()
    arguments = f"{flags} -d d -f m -p p --checkpoint_every 3 --resume --quiet"
    rng, kills = random.Random(0), 0

    def checkpoint():
        return os.path.exists("m.checkpoint") and Path("m.checkpoint").read_bytes()

    for _ in range(6):
        before = checkpoint()
        with subprocess.Popen(COMMAND + arguments.split()) as process:
            wait_until(lambda: process.poll() is not None or checkpoint() != before)  # noqa: B023
            time.sleep(rng.random() / 100)
            process.kill()
        if Path("m").read_bytes() != old:
            break
        kills += 1
        vwlite("-t -i m.checkpoint -d d")
    assert kills
    vwlite(arguments)
    assert_like_unbroken(flags)


def test_the_most_classes_fit_a_checkpoint():
    write("d", "1 | a\n2 | b\n3 | c\nbad\n")
    command = f"--oaa {1 << 20} -b 22 -d d -f m --resume"
    assert "To go on" in vwlite(command, status=1).stderr
    write("d", "1 | a\n2 | b\n3 | c\n")
    assert "after 3 examples" in vwlite(command).stderr


def test_a_stream_beside_a_cached_file_leaves_only_its_checkpoint():
    write("a.vw", "1 | a\n")
    vwlite_process("-c -d a.vw -d /dev/stdin -f m", status=1, stdin="1 | b\nbad | c\n")
    assert sorted(os.listdir()) == ["a.vw", "m.checkpoint"]
