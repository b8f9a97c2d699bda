"""The fast path of the VW parser gives the general parser's rows, and serves real files."""

import gzip
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fast_path import assert_parsers_agree, plain_text
from tests.fuzzing import mutate
from tests.support import real_data
from vwlite.core.machine import runs_avx2

pytestmark = pytest.mark.skipif(not runs_avx2(), reason="this processor has no AVX2")

OPTIONS = [{}, {"hash_seed": 4_000_000_000}, {"redefine": ("x:=ab",)}]


@pytest.mark.parametrize("seed", range(40))
def test_well_formed_lines_take_the_fast_path_to_the_same_rows(seed):
    rng = random.Random(seed)
    assert assert_parsers_agree(plain_text(rng, 150), **rng.choice(OPTIONS)) == 1


def test_damaged_lines_give_the_same_rows_and_faults():
    rng = random.Random(0)
    shares = [assert_parsers_agree(mutate(plain_text(rng, 3), rng)) for _ in range(3000)]
    assert shares.count(0) > 500
    assert shares.count(1) > 500


PIECES = [*(bytes([byte]) for byte in b" \t\r\n:|'.-e01a\xef"), b" a", b":1", b" |b ", b"x" * 30]


@settings(max_examples=500)
@given(st.integers(0, 63), st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join))
def test_any_bytes_at_any_place_in_a_mask_give_the_same_rows(padding, text):
    assert_parsers_agree(b"1 | " + b"p" * padding + text)


def test_one_odd_line_costs_only_its_neighbours_the_fast_path():
    text = plain_text(random.Random(0), 1000)
    assert 0.9 < assert_parsers_agree(text + b"1\t| a\n" + text) < 1


@pytest.mark.parametrize("name", ["avazu.vw.gz", "criteo.vw.gz", "sms_spam.vw.gz"])
def test_public_data_takes_the_fast_path(name):
    assert assert_parsers_agree(gzip.decompress(Path(real_data(name)).read_bytes())) == 1
