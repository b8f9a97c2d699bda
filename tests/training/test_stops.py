"""Every way to stop, against every kind of input: doing as the message says loses nothing."""

import fcntl
import gzip
import itertools
import os
import random
import re
import signal
import termios
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.models import same_files
from tests.support import interrupt, on_call, random_lines, vwlite, wait_until, write
from vwlite.core.errors import OutputError
from vwlite.core.files import Output
from vwlite.model.model import Model
from vwlite.readers.tables import csv_table
from vwlite.readers.text import line_blocks
from vwlite.training.trainer import Trainer

ROWS = 600
SIGNALS = [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]
OPTIONS = [
    " ".join(chosen)
    for chosen in itertools.product(
        ["", "--cache_file c"],
        ["", "--passes 3", "--holdout_after 500"],
        ["", "--shuffle"],
    )
]


class Text:
    flags, bad_line = "--ftrl --loss_function logistic -q ab", b"1 | a:1x\n"
    lines = tuple(line.encode() for line in random_lines(ROWS))


class Table:
    flags, bad_line = "--csv --label y --loss_function logistic", b"1;oops;a\n"
    lines = (
        b"y;x;c\n",
        *(f"{at % 3 % 2};{at % 17},5;c{at * at % 31}\n".encode() for at in range(ROWS)),
    )


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(line_blocks, "PROBE_BYTES", 16)
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 6000)
    monkeypatch.setattr(csv_table, "BLOCK_BYTES", 500)
    monkeypatch.setattr(csv_table, "SAMPLE_ROWS", 50)


@contextmanager
def standard_input(content, when_idle=None):
    """Put a pipe on descriptor 0. With `when_idle`, it stays open once its content is read."""
    reading, writing = os.pipe()
    original, ended = os.dup(0), threading.Event()

    def write_input():
        with suppress(BrokenPipeError), open(writing, "wb", buffering=0) as pipe:
            pipe.write(content)
            if when_idle:
                wait_until(lambda: not any(fcntl.ioctl(writing, termios.FIONREAD, bytes(4))))
                time.sleep(0.05)  # any moment must do, but an idle one is the aim
                when_idle()
                ended.wait()

    os.dup2(reading, 0)
    os.close(reading)
    (writer := threading.Thread(target=write_input)).start()
    try:
        yield
    finally:
        ended.set()
        os.dup2(original, 0)
        os.close(original)
        writer.join()


class Job:
    def __init__(self, kind, source, options):
        self.kind, self.source, self.options = kind, source, options
        self.rng = random.Random(f"{kind.__name__} {source} {options}")
        self.command = f"{kind.flags} {options} -f m -p p --resume"

    def run(self, lines, status, when_idle=None, pack=bytes):
        content = pack(b"".join(lines))
        command = self.command if pack is bytes else f"{self.command} --compressed"
        if self.source == "file":
            return vwlite(f"{command} -d {write('d', content)}", status)
        with standard_input(content, when_idle):
            return vwlite(command, status)

    def input_advised(self, stopped, lines):
        if after := re.search(r"input after line (\d+)", stopped.stderr):
            return lines[int(after[1]) :]
        is_kept = "To go on" in stopped.stderr and "giving it" not in stopped.stderr
        needs_none = "no input" in stopped.stderr or (is_kept and self.source == "pipe")
        return () if needs_none else lines

    def finish(self, stopped, lines=None):
        assert not os.path.exists("m")
        if "whole input again" in stopped.stderr:
            assert "warning: without --cache_file" in stopped.stderr
        self.run(self.input_advised(stopped, lines or self.kind.lines), 0)
        self.assert_like_unbroken()

    def assert_like_unbroken(self):
        assert set(os.listdir()) <= {"d", "m", "p", "c"}
        options = self.options.replace("--cache_file c", "")
        whole = write("whole", b"".join(self.kind.lines))
        vwlite(f"{self.kind.flags} {options} -d {whole} -f whole.m -p whole.p")
        assert same_files("m", "whole.m")
        assert same_files("p", "whole.p")


def jobs(*sources):
    every = itertools.product([Text, Table], sources, OPTIONS)
    return pytest.mark.parametrize(
        "job",
        [Job(*each) for each in every],
        ids=lambda job: f"{job.kind.__name__} {job.source} {job.options}",
    )


def fail_to_write():
    raise OutputError("the disk is full")


def signal_main_thread(number):
    signal.pthread_kill(threading.main_thread().ident, number)


@jobs("file", "pipe")
@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_while_busy(job, number, monkeypatch):
    last = 1 if "--shuffle" in job.options else 8 if "--passes" in job.options else 3
    with monkeypatch.context() as patch:
        call = random.Random(f"{job.command} {number}").randint(1, last)
        on_call(patch, Trainer, "learn", call, lambda: signal.raise_signal(number))
        stopped = job.run(job.kind.lines, 128 + number)
    assert "To go on" in stopped.stderr
    job.finish(stopped)


@jobs("pipe")
def test_a_signal_while_idle(job):
    number, rows = job.rng.choice(SIGNALS), job.rng.choice([200, 550])
    stopped = job.run(job.kind.lines[:rows], 128 + number, lambda: signal_main_thread(number))
    job.finish(stopped)


@jobs("file", "pipe")
def test_two_bad_lines(job):
    lines = job.kind.lines
    first, second = job.rng.randrange(60, 300), job.rng.randrange(300, ROWS)
    stopped = job.run([*lines[:first], job.kind.bad_line, *lines[first + 1 :]], 1)
    if "--shuffle" not in job.options or (job.source == "pipe" and "--cache" in job.options):
        assert "To go on" in stopped.stderr
    rest = job.input_advised(stopped, lines)
    second -= len(lines) - len(rest)
    job.finish(job.run([*rest[:second], job.kind.bad_line, *rest[second + 1 :]], 1), rest)


@jobs("file", "pipe")
def test_a_cut_stream(job):
    stopped = job.run(job.kind.lines, 1, pack=lambda text: gzip.compress(text, 0)[:-2000])
    assert "truncated or damaged" in stopped.stderr
    job.finish(stopped)


@jobs("file", "pipe")
@pytest.mark.parametrize("target", ["p", "m", "cache or scratch"])
def test_a_failed_write(job, target, monkeypatch):
    def is_target(output, _):
        return output.path == target if len(target) == 1 else output.path[0] in "ca"

    with monkeypatch.context() as patch:
        call = 1 if len(target) == 1 else job.rng.randrange(4, 24)
        on_call(patch, Output, "write", call, fail_to_write, is_target)
        stopped = job.run(job.kind.lines, None)
    if stopped.status:
        job.finish(stopped)
    else:
        assert len(target) > 1
        job.assert_like_unbroken()


@jobs("pipe")
@pytest.mark.parametrize("source", ["file", "pipe"])
def test_a_stream_given_again_from_its_start_is_learned_once(job, source):
    lines = job.kind.lines
    job.run([*lines[:300], job.kind.bad_line], 1)
    Job(job.kind, source, job.options).run(lines, 0)
    job.assert_like_unbroken()


def test_a_stream_that_starts_over_and_then_differs_is_refused():
    job = Job(Text, "pipe", "")
    job.run([*Text.lines[:300], Text.bad_line], 1)
    assert "has changed" in job.run([*Text.lines[:100], *Text.lines[101:]], 1).stderr


def test_the_rest_of_a_stream_may_come_from_a_file_whose_cache_is_not_taken_for_its_own():
    job = Job(Text, "pipe", "--cache_file c")
    job.run([*Text.lines[:300], Text.bad_line], 1)
    Job(Text, "file", job.options).run(Text.lines[300:], 0)
    job.assert_like_unbroken()
    assert vwlite("-d d --cache_file c").figure("number of examples") == 300


def test_rows_that_repeat_are_taken_to_go_on():
    command = "-f m --resume"
    with standard_input(b"1 | a\n" * 100 + b"bad\n"):
        vwlite(command, 1)
    with standard_input(b"1 | a\n" * 200):
        result = vwlite(command)
    assert "the rows repeat" in result.stderr
    assert result.figure("number of examples") == 300


def test_a_last_line_that_the_signal_cut_short_is_not_learned(monkeypatch):
    """Ctrl-C stops the writer of a pipe too, so the input ends just as the signal comes."""
    job = Job(Text, "pipe", "--cache_file c --passes 2")
    is_cut_line = lambda _, batch: len(batch) == 1  # noqa: E731
    with monkeypatch.context() as patch:
        on_call(patch, Model, "prepare", 1, interrupt, is_cut_line)
        job.command += " --threads 1"
        stopped = job.run([*Text.lines[:20], Text.lines[20][:-9]], 130)
    assert not os.path.exists("c")
    job.finish(stopped)


def test_a_second_signal_writes_no_checkpoint_of_a_half_learned_batch(monkeypatch):
    def signal_twice():
        signal.raise_signal(signal.SIGINT)
        time.sleep(0.35)
        signal.raise_signal(signal.SIGINT)

    on_call(monkeypatch, Trainer, "_record_training", 2, signal_twice)
    Job(Text, "file", "").run(Text.lines, 130)
    assert not os.path.exists("m.checkpoint")


def test_a_finished_run_does_not_pass_over_new_data():
    job = Job(Text, "pipe", "--metrics_file /dev/full")
    assert "giving it no input" in job.run(Text.lines[:300], 1).stderr
    assert "cannot resume" in Job(Text, "pipe", "").run(Text.lines[300:], 2).stderr


def test_the_model_of_a_pass_that_could_not_be_saved_is_saved_on_resuming(monkeypatch):
    job = Job(Text, "file", "--passes 3 --holdout_off --save_per_pass")
    with monkeypatch.context() as patch:
        on_call(patch, Output, "write", 1, fail_to_write, lambda output, _: output.path == "m.2")
        job.run(Text.lines, 1)
    job.run(Text.lines, 0)
    vwlite(f"{Text.flags} -d d --passes 2 --holdout_off -f two")
    assert Path("m.2").read_bytes() == Path("two").read_bytes()


def test_resuming_does_not_save_the_best_pass_as_the_last():
    job = Job(Text, "file", "--passes 9 --save_per_pass --early_terminate 1")
    Job(Text, "file", f"{job.options} --metrics_file /dev/full").run(Text.lines, 1)
    saved = {path: path.read_bytes() for path in Path().glob("m.[0-9]")}
    assert 1 < len(saved) < 9  # so the last pass was not the best
    job.run(Text.lines, 0)
    assert {path: path.read_bytes() for path in saved} == saved


@pytest.mark.parametrize("stop", ["a bad line", "a signal"])
def test_the_line_to_go_on_after_is_the_last_of_its_row(stop, monkeypatch):
    rows = "".join(f'{at % 2},{at},"a{at % 5}\n1,5,b"\n' for at in range(200))
    lines = f"y,x,note\n{rows}".encode().splitlines(keepends=True)
    job = Job(SimpleNamespace(__name__="", flags="--csv --label y", lines=lines), "pipe", "")
    with monkeypatch.context() as patch:
        if stop == "a signal":
            on_call(patch, Trainer, "learn", 2, interrupt)
        stopped = job.run([*lines[:301], b"1,2,3,4,5\n"], None)
    assert "after line" in stopped.stderr
    job.finish(stopped)


def test_an_audit_that_cannot_be_written_leaves_a_checkpoint(monkeypatch):
    job = Job(Text, "file", "--audit")
    with monkeypatch.context() as patch:
        on_call(patch, Output, "write", 3, fail_to_write, lambda output, _: output.path == "stdout")
        stopped = job.run(Text.lines, 1)
    assert "To go on" in stopped.stderr
    job.finish(stopped)


def test_a_validation_line_that_overflows_leaves_a_checkpoint():
    write("d", "1 |a x |b y\n-1 |a z |b y\n" * 20)
    write("v", "1 |a x |b y\n1 |a x:3e38 z:3e38 |b y:3e38\n")
    command = "-d d -q ab --validation v --passes 3 --resume -f"
    stopped = vwlite(f"{command} m", 1).stderr
    assert "v:2:" in stopped
    assert "To go on" in stopped
    write("v", "1 |a x |b y\n")
    assert "resuming pass 2" in vwlite(f"{command} m").stderr
    vwlite(f"{command} whole")
    assert same_files("m", "whole")


def test_a_stream_whose_cache_was_removed_can_be_given_again(monkeypatch):
    job = Job(Text, "pipe", "--cache_file c --passes 3")
    with monkeypatch.context() as patch:
        on_call(patch, Trainer, "learn", 1, interrupt, lambda trainer, *_: trainer.passes_done)
        job.run(Text.lines, 130)
    os.remove("c")
    assert "whole input" in job.run([], 2).stderr
    job.run(Text.lines, 0)
    job.assert_like_unbroken()


def test_another_model_leaves_the_partial_cache_alone():
    job = Job(Text, "pipe", "--cache_file c --passes 3")
    stopped = job.run([*Text.lines[:300], Text.bad_line], 1)
    with standard_input(b"1 | a\n"):
        vwlite("--cache_file c -f other")
    os.remove("other")
    job.finish(stopped)


def test_no_cache_is_advised_where_none_would_be_kept():
    job = Job(Text, "pipe", "--cache_file c --passes 2 --examples 500")
    stopped = job.run([*Text.lines[:300], Text.bad_line], 1).stderr
    assert "whole input again." in stopped
    assert "--cache_file" not in stopped


def test_a_signal_before_a_table_is_sampled_says_what_to_give():
    job = Job(Table, "pipe", "")
    stopped = job.run(Table.lines[:10], 143, lambda: signal_main_thread(signal.SIGTERM))
    assert "Give all of it again" in stopped.stderr
