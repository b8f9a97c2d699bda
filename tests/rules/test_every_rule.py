"""What every registered online rule must do."""

import json
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file

from tests.models import ONLINE_LEARNERS, flag, same_files, weights
from tests.reference.rules import TWINS
from tests.support import assert_same_predictions, numbers, random_lines, vwlite, write
from vwlite.model.model import with_rule_defaults
from vwlite.options.arguments import parse_arguments
from vwlite.options.resolve import resolve_config
from vwlite.readers.text import line_blocks

pytestmark = pytest.mark.parametrize("learner", ONLINE_LEARNERS)
LOGISTIC = "--loss_function logistic"
VARIATIONS = {
    "ftrl": ["--l1 0.1 --l2 0.5 --ftrl_alpha 0.2"],
    "pistol": ["--ftrl_alpha 3"],
    "coin": ["--ftrl_alpha 1 --ftrl_beta 0.1"],
    "gradient": ["-l 0.1"],
    "adagrad": ["--l1 0.01", "--l2 0.1 --batch_size 3", "--l1 0.02 --l2 2 --batch_size 16"],
    "pegasos": ["--l2 0.5 --batch_size 4", "-l 3 --l2 1"],
    "decay_sgd": ["--l2 9 --max_norm 0.3", "--power_t 0.5 --batch_size 5 --l2 0.1"],
}

examples = st.lists(
    st.tuples(
        st.lists(
            st.tuples(st.integers(0, 31), st.sampled_from([1, 0.25, -0.5, 0.75])),
            min_size=1,
            max_size=19,
        ),
        st.sampled_from([-1, 1]),
        st.sampled_from([1, 1, 0.5, 1.5]),
    ),
    min_size=1,
    max_size=20,
)


@settings(max_examples=25)
@given(examples=examples, choice=st.integers(0, 11))
def test_it_matches_its_twin(learner, examples, choice):
    variations = ["--l2 0.1" * (learner == "pegasos"), *VARIATIONS[learner]]
    flags = f"{flag(learner)} {LOGISTIC} -b 5 --noconstant {variations[choice % len(variations)]}"
    lines = (
        f"{y} {h} | " + " ".join(f"{slot}:{x}" for slot, x in pairs) for pairs, y, h in examples
    )
    vwlite(f"{flags} -d {write('d', chr(10).join(lines))} -r r -f m")
    twin = TWINS[learner](with_rule_defaults(resolve_config(parse_arguments(flags.split()))))
    scores = np.array([[twin(*example)] for example in examples])
    # VW's Lambert function, which the default update keeps, is itself only this close.
    tolerance = 1e-3 if learner == "gradient" else 1e-4
    np.testing.assert_allclose(numbers("r"), scores, rtol=tolerance, atol=tolerance)
    np.testing.assert_allclose(weights("m"), twin.finish(), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    ("labels", "flags"), [("binary", "-q ab"), (5, "--oaa 5 -b 24"), ("binary", "-b 4 --l2 0.01")]
)
def test_resuming_from_a_bare_i_is_bit_identical(learner, labels, flags):
    lines = random_lines(120, labels)
    flags = f"{flag(learner)} {LOGISTIC} {flags}"
    vwlite(f"{flags} -d {write('all', ''.join(lines))} -f whole")
    for split in (1, 2, 57, 119):
        vwlite(f"{flags} -d {write('a', ''.join(lines[:split]))} -f m")
        vwlite(f"-i m -d {write('b', ''.join(lines[split:]))} -f m")
        assert same_files("m", "whole")


def test_prediction_changes_nothing(learner):
    lines = random_lines(100, extras=False)
    idle = (f"{line}|a f1 new\n1 0 |b f2 other\n" for line in lines)
    flags = f"{flag(learner)} {LOGISTIC} --l2 0.01 --batch_size 3"
    vwlite(f"{flags} -d {write('plain', ''.join(lines))} -f plain.m")
    vwlite(f"{flags} -d {write('mixed', ''.join(idle))} -f mixed.m")
    plain, mixed = load_file("plain.m"), load_file("mixed.m")
    assert all(
        plain[name].tobytes() == mixed[name].tobytes() for name in ("slots", "cells", "scalars")
    )
    vwlite("-t -i plain.m -d mixed -f again.m")
    assert same_files("again.m", "plain.m")


@pytest.mark.parametrize("flags", ["", "--oaa 3 --scores"])
def test_t_predicts_what_training_would_have_next(learner, flags):
    lines = "".join(random_lines(100, 3 if flags else "binary"))
    asked = "".join(line[line.index("|") :] for line in random_lines(30, seed=1))
    flags = f"{flag(learner)} {LOGISTIC} --l2 0.01 {flags}"
    vwlite(f"{flags} -d {write('d', lines)} -f m")
    vwlite(f"{flags} -d {write('both', lines + asked)} -p both.p")
    vwlite(f"-t -i m -d {write('asked', asked)} -p p" + " --scores" * ("oaa" in flags))
    assert_same_predictions(numbers("p"), numbers("both.p")[100:])


@pytest.mark.parametrize(
    ("labels", "flags"), [("binary", "-q :: -b 19"), (9, "--oaa 9 -q ab -b 21")]
)
def test_storage_does_not_change_the_numbers(learner, labels, flags, monkeypatch):
    """The first run's table turns dense part of the way through."""
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 4096)
    rng = random.Random(0)
    lines = (
        f"{line[:-1]} |z " + " ".join(f"r{rng.random()}" for _ in range(25))
        for line in random_lines(600, labels)
    )
    flags = f"{flag(learner)} {LOGISTIC} {flags} -d {write('d', chr(10).join(lines))}"
    vwlite(f"{flags} -r dense.r -f dense")
    vwlite(f"{flags} -r sparse.r -f sparse --sparse_weights")
    assert same_files("dense.r", "sparse.r")
    dense, sparse = load_file("dense"), load_file("sparse")
    assert all(
        dense[name].tobytes() == sparse[name].tobytes() for name in ("slots", "cells", "scalars")
    )


def test_each_class_is_a_problem_of_its_own(learner):
    if learner == "coin":
        pytest.skip("coin's classes share one average norm; the parity tests cover it")
    lines = random_lines(80, 10, extras=False)
    flags = f"{flag(learner)} {LOGISTIC} -b 24 --batch_size 2"
    vwlite(f"{flags} --oaa 10 -d {write('d', ''.join(lines))} -f m")
    vwlite("-t -i m -d d --scores -p all.p")
    for label in (1, 9):
        signed = (
            ("1 " if line.startswith(f"{label} ") else "-1 ") + line[line.index("|") :]
            for line in lines
        )
        vwlite(f"{flags} -d {write('one', ''.join(signed))} -f one.m")
        vwlite("-t -i one.m -d one -p one.p")
        assert_same_predictions(numbers("all.p")[:, label - 1], numbers("one.p")[:, 0])


def test_the_vector_and_portable_paths_give_the_same_bits(learner):
    write(
        "binary",
        "".join(f"{line[:-1]} |n a:1.25 b:33 c:.5 d:7.125\n" for line in random_lines(300)),
    )
    write("classes", "".join(random_lines(200, 11)))
    jobs = [
        "binary -q :: -b 4",
        "binary --cubic abc --ngram 2 --l1 0.001" if learner in ("gradient", "ftrl") else "binary",
        "classes --oaa 11 -b 6",
        "binary -q :: -b 24",  # whose table is packed
    ]
    script = "import json, sys, vwlite.cli.main as m\n"
    script += "sys.exit(any(map(m.run_command, json.loads(sys.argv[1]))))"
    for path in ("on", "off"):
        commands = [
            f"{flag(learner)} {LOGISTIC} {job} -f {path}{at} -r {path}{at}.r".split()
            for at, job in enumerate(jobs)
        ]
        done = subprocess.run(
            [sys.executable, "-c", script, json.dumps([*commands, ["--version"]])],
            env=os.environ | {"VWLITE_SIMD": path},
            capture_output=True,
            text=True,
            check=True,
        )
    assert "portable" in done.stdout
    for at in range(len(jobs)):
        assert same_files(f"on{at}", f"off{at}")
        assert same_files(f"on{at}.r", f"off{at}.r")


@pytest.mark.parametrize("seed", range(6))
def test_extreme_numbers_leave_the_state_finite_or_stop_at_their_line(learner, seed):
    rng = random.Random(seed)
    loss = "logistic" if learner == "pegasos" else ["squared", "logistic", "quantile"][seed % 3]

    def size():
        return rng.choice([1, 1, 1, 10.0 ** rng.randint(-38, 38)])

    lines = [
        f"{rng.choice([-1, 1]) * (1 if loss == 'logistic' else size())} {size()} |a "
        + " ".join(f"f{rng.randrange(6)}:{rng.choice([-1, 1]) * size()}" for _ in range(3))
        for _ in range(150)
    ]
    flags = f"{flag(learner)} --loss_function {loss} {'-q aa' * (seed > 2)}"
    vwlite(f"{flags} -d {write('d', chr(10).join(lines))} --skip_bad_lines -f m -p p")
    assert all(np.isfinite(tensor).all() for tensor in load_file("m").values())
    refused = np.isnan(numbers("p")[:, 0])
    kept = [line for line, left_out in zip(lines, refused, strict=True) if not left_out]
    vwlite(f"{flags} -d {write('kept', chr(10).join(kept))} -f kept.m")
    assert same_files("m", "kept.m")
    if refused.any():
        assert f"d:{refused.argmax() + 1}:1: " in vwlite(f"{flags} -d d", status=1).stderr


@pytest.mark.parametrize("tiny", ["1e-25", "1e-38", "1e-19"])
def test_a_tiny_value_does_not_silence_a_feature(learner, tiny):
    lines = f"1 | t:{tiny}\n-1 | t:{tiny}\n" * 2 + "1 | t\n-1 | t:-1\n" * 40
    vwlite(f"{flag(learner)} {LOGISTIC} --noconstant -d {write('d', lines)} -f m")
    vwlite(f"-t -i m -d {write('ask', '| t')} -p p")
    assert numbers("p")[0, 0] > 1
