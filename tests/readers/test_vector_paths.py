"""Every vector path gives the batches of the portable one, which reads each token by itself."""

import json
import os
import random
import subprocess
import sys

import pytest

from tests.fast_path import NUMBER_FORMATS, plain_text
from tests.support import ROOT, write
from vwlite.core.machine import runs_avx2, runs_avx512

DIGESTS = """
import json, sys, zlib
from vwlite.callbacks import Callbacks
from vwlite.options.resolve import resolve_config
from vwlite.readers.codec import encode
from vwlite.readers.opening import open_reader, with_schema

for options in json.loads(sys.argv[1]):
    reader = open_reader(resolve_config(with_schema(options, None, Callbacks())))
    for batch in (block.load() for block in reader.blocks()):
        print(options["data"], len(batch), batch.missing_values, zlib.crc32(encode(batch)))
"""
ODD_CELLS = [
    *("", " ", "NA", "N/A", "n/a", "#N/A", "nan", "NULL", "no", "#1", "7.0", "-7.0", ".0", "a.0"),
    *("true", "True", "FALSE", "false", "fine", "1.2345678901e+10", "10:30:00.50", "a\tb"),
    *("2024-03-01T00:00:00", "2024-03-01 11:30:00+01:00", "New York", "a:b|c", "Tromsø"),
]


def category(rng, longest):
    ordinary = "".join(rng.choices("0123456789anEf.", k=rng.randint(1, longest)))
    text = rng.choice([rng.choice(ODD_CELLS), ordinary])
    return rng.choice(["", "", " ", "   "]) + text + rng.choice(["", "", "", " "])


def number(rng, number_format):
    if rng.random() < 0.02:
        return rng.choice(["", "NA", "0", "-0", " 7 ", ".5", "true"])
    return format(rng.gauss(1, 1) * 10 ** rng.randint(-2, 4), number_format)


def table(path, rng):
    """Write a table whose names have every length within a word, and return its options."""
    names = ["c" * size for size in range(1, rng.randint(5, 20))]
    formats = rng.choices(NUMBER_FORMATS, k=rng.randint(1, 20))
    numeric, longest = [f"n{at}" for at in range(len(formats))], rng.choice([4, 12, 70])
    rows = [["y", *names, "t", *numeric]] + [
        ["1", *(category(rng, longest) for _ in names), "some words"]
        + [number(rng, each) for each in formats]
        for _ in range(rng.randint(65, 300))
    ]
    write(path, "".join(",".join(row) + "\n" for row in rows))
    roles = {"label": "y", "categorical": names, "text": "t", "numeric": numeric}
    return {"data": path, "categories_by_value": rng.random() < 0.5, **roles}


def run(path, *arguments, **options):
    environment = os.environ | {"VWLITE_SIMD": path}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


@pytest.mark.skipif(not runs_avx2(), reason="this processor has no AVX2")
def test_text_and_tables_give_the_same_batches():
    rng = random.Random(0)
    inputs = [table(f"{at}.csv", rng) for at in range(20)]
    inputs += [{"data": str(write(f"{at}.vw", plain_text(rng, 150)))} for at in range(20)]
    widest, avx2, portable = (
        run(path, "-c", DIGESTS, json.dumps(inputs)) for path in ("on", "avx2", "off")
    )
    assert len(portable) == len(inputs)
    assert widest == portable
    assert avx2 == portable


@pytest.mark.skipif(not runs_avx512(), reason="this processor has no AVX-512")
def test_the_fast_path_passes_its_tests_with_avx2_too():
    tests = ["tests/readers/text/test_fast_path.py", "-p", "no:cacheprovider", "-q"]
    run("avx2", "-m", "pytest", *tests, cwd=ROOT)
