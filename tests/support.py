"""Running vwlite and VW, comparing them, and making up data."""

import io
import itertools
import os
import random
import re
import resource
import shlex
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import vowpalwabbit

from vwlite.cli.main import run_command

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "vwlite"]
PATIENCE = 60  # seconds; only a test that fails waits so long


def split(arguments):
    return shlex.split(arguments) if isinstance(arguments, str) else list(map(str, arguments))


@dataclass
class Result:
    status: int
    stderr: str
    stdout: str = ""

    def figure(self, name):
        """The number on a summary line."""
        return float(re.search(rf"^{name} = (\S+)", self.stderr, re.MULTILINE)[1])

    @property
    def loss(self):
        return self.figure("average loss")

    def expecting(self, status):
        assert "Traceback" not in self.stderr
        assert status is None or self.status == status, self.stderr
        return self


def vwlite(arguments, status=0):
    """Run the command in this process, which is quick. Give it its input with -d."""
    with redirect_stderr(io.StringIO()) as stderr:
        found = run_command(split(arguments))
    return Result(found, stderr.getvalue()).expecting(status)


def vwlite_process(arguments, status=0, stdin=b"", env=None, **options):
    """Run the command as a user does, for what needs a process: streams, limits, environment."""
    done = subprocess.run(
        COMMAND + split(arguments),
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env=os.environ | (env or {}),
        timeout=120,
        **options,
    )
    decoded = (stream.decode(errors="replace") for stream in (done.stderr, done.stdout))
    return Result(done.returncode, *decoded).expecting(status)


def capped(limit, size):
    """Arguments for `vwlite_process`. A limit on files would leave cached bytecode cut short."""
    return {
        "preexec_fn": lambda: resource.setrlimit(limit, (size, size)),
        "env": {"PYTHONDONTWRITEBYTECODE": "1"},
    }


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def interrupt():
    signal.raise_signal(signal.SIGINT)


def on_call(patch, owner, name, number, act, counts=lambda *_: True):
    """Have `act` run ahead of a method, from the given call of it on."""
    real, calls = getattr(owner, name), itertools.count(1)

    def method(*arguments):
        if counts(*arguments) and next(calls) >= number:
            act()
        return real(*arguments)

    patch.setattr(owner, name, method)


def vw(arguments):
    """Run VW's wheel in this process. Its `stderr` is the progress table and summary."""
    workspace = vowpalwabbit.Workspace(arg_list=split(arguments), enable_logging=True)
    workspace.finish()
    return Result(0, "\n".join(workspace.get_driver_output()))


def numbers(path):
    """The numbers of a -p or -r file, a row to a line, without tags or class prefixes."""
    rows = []
    for line in Path(path).read_text().splitlines():
        words = line.split()
        scores = [word.rpartition(":")[2] for word in words if ":" in word]
        rows.append([float(word) for word in scores or words[:1]])
    return np.array(rows)


def assert_same_predictions(ours, theirs):
    """Within the parity tolerance."""
    ours, theirs = (
        numbers(each) if isinstance(each, str | Path) else each for each in (ours, theirs)
    )
    assert ours.shape == theirs.shape
    assert ours.size
    excess = np.abs(ours - theirs) / np.maximum(1, np.abs(theirs))
    worst = np.unravel_index(np.argmax(excess), excess.shape)
    assert excess.max() <= 1e-4, f"row {worst[0] + 1}: {ours[worst]} against {theirs[worst]}"


def assert_same_loss(ours, theirs):
    # Both are printed to six decimals, which by itself can part them by one in the last.
    assert round(abs(ours - theirs), 9) <= 1e-5 * abs(theirs) + 1e-6


def assert_parity(arguments):
    """The same command gives the same predictions and loss. Gives both results."""
    arguments = split(arguments)
    cache = ["-k", "--cache_file", "vw.cache"] if "--passes" in arguments else []
    ours = vwlite([*arguments, "-p", "ours.p"])
    theirs = vw([*arguments, *cache, "-p", "theirs.p"])
    assert_same_predictions("ours.p", "theirs.p")
    assert_same_loss(ours.loss, theirs.loss)
    return ours, theirs


def write(path, text):
    Path(path).write_bytes(text.encode() if isinstance(text, str) else text)
    return str(path)


def real_data(name):
    """A public data set, which the project may not redistribute. See docs/testing.md."""
    path = Path(os.environ.get("VWLITE_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.parent.is_dir():
        pytest.skip("there is no folder of public data; set VWLITE_DATA")
    if not path.exists():  # which fails CI
        pytest.skip(f"{path.parent} lacks the public data set {name}")
    return str(path)


def random_lines(count, labels="binary", seed=0, extras=True):
    """Learnable examples in namespaces a, b, c and the default one. `labels` is "binary", "real",
    "counts" or a number of classes. `extras` adds importances, tags and unlabelled lines.
    Numbers are multiples of 1/2, which VW's sloppy reader gets right."""
    return list(_random_lines(count, labels, seed, extras))


@cache
def _random_lines(count, labels, seed, extras):
    rng = random.Random(seed)
    lines = []
    for index in range(count):
        ids = {space: rng.sample(range(12), rng.randint(0, 4)) for space in ("a", "b", "c", "")}
        signal = sum((-1) ** each * (each % 3) for each in ids["a"] + ids["b"]) + rng.gauss(0, 1)
        label = (
            {
                "binary": 1 if signal > 0 else -1,
                "real": round(signal) / 2,
                "counts": max(0, round(signal)),
            }.get(labels)
            if isinstance(labels, str)
            else 1 + (sum(ids["a"]) + (signal > 3)) % labels
        )
        head = f"{label} "
        if extras:
            head += rng.choice(["", "", "", "2 ", "0.5 "]) + rng.choice(["", "", f"'t{index} "])
            head = "" if index and rng.random() < 0.05 else head
        segments = [
            f"|{space} "
            + " ".join(f"f{each}{rng.choice(['', '', ':2', ':0.5', ':-1'])}" for each in found)
            for space, found in ids.items()
        ]
        rng.shuffle(segments)
        lines.append(head + " ".join(segments) + "\n")
    return lines
