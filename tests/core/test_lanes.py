"""The primitives that have a plain C form, which no build for x86-64 would otherwise run."""

import ctypes
import os
import platform
import subprocess

import numpy as np
import pytest

from tests.support import ROOT, write

pytestmark = [
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the flags are for x86-64"),
    pytest.mark.parametrize("form", ["-msse2", "-U__SSE2__"]),
]


def compiled(header, body, form):
    """Return a function that takes two arrays as `in` and `out`."""
    source = write("probe.c", f'#include "{header}"\nvoid probe(void *in, void *out) {{ {body} }}')
    flags = ["-O3", "-w", "-shared", "-fPIC", form, f"-I{ROOT}/vwlite/core"]
    subprocess.run(["cc", *flags, source, "-o", "probe.so"], check=True)
    probe = ctypes.CDLL(os.path.abspath("probe.so")).probe
    return lambda given, out: probe(given.ctypes, out.ctypes)


def test_the_second_of_two_numbers_is_chosen_unless_the_first_is_beyond_it(form):
    body = "lanes_t *x = in, *y = out; y[0] = larger(x[0], x[1]), y[1] = smaller(x[0], x[1]);"
    probe, rng = compiled("lanes.h", body, form), np.random.default_rng(0)
    numbers = np.float32([np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-40, 1, -1, 2.5])
    for _ in range(100):
        first, second = pair = rng.choice(numbers, (2, 8))
        probe(pair, chosen := np.empty_like(pair))
        expected = np.where([first > second, first < second], first, second)
        assert chosen.tobytes() == expected.tobytes()


def test_a_text_has_a_bit_for_each_byte_that_is_sought(form):
    body = "uint64_t *y = out; y[0] = byte_bits(in, 0xe9), y[1] = break_bits(in, y + 2);"
    probe, rng = compiled("wide_lanes.h", body, form), np.random.default_rng(0)
    for _ in range(300):
        text = rng.choice(np.uint8([*b"\t\n\r| a\x7f\x80\x89\xe9\xfc\xff"]), 64)
        text[rng.integers(64)] = rng.integers(64)
        probe(text, bits := np.zeros(3, np.uint64))
        breaks = np.isin(text, [*b"\t\n\r|"])
        assert bits[:2].tobytes() == np.packbits([text == 0xE9, breaks], None, "little").tobytes()
        assert bool(bits[2]) == (text[~breaks] < 32).any()
