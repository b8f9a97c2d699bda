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


@settings(max_examples=300)
@given(st.lists(st.from_regex(rb"-?[0-9.]{0,11}([eE][-+][0-2][0-9])?", fullmatch=True), max_size=3))
def test_what_looks_like_a_number_gives_the_same_value_or_fault(values):
    assert_parsers_agree(b"1 |a x:1.5" + b"".join(b" x:" + value for value in values))


@pytest.mark.parametrize("decimals", range(1, 10))
def test_numbers_of_any_size_give_the_same_values(decimals):
    rng = random.Random(decimals)
    numbers = [rng.uniform(-10, 10) * 10**power for power in range(-25, 12) for _ in range(40)]
    lines = (f"1 | a:{number:.{decimals}e} b:{number:.{decimals}f}\n" for number in numbers)
    assert assert_parsers_agree("".join(lines).encode()) == 1


@pytest.mark.parametrize("shape", ["1 '{} |a b\n", "1 |a {} b\n", "1 |a {}:2 b:{}\n"])
def test_a_word_may_span_several_vectors_of_masks(shape):
    lines = (shape.format(*["w" * size] * 2) for size in range(1, 1100))
    assert assert_parsers_agree("".join(lines).encode()) == 1


@pytest.mark.parametrize("control", [*range(10), *range(11, 32)])
def test_a_control_byte_anywhere_gives_the_same_rows(control):
    line = b"1 't |a b:2 |cd e\r\n"
    for at in range(len(line)):
        assert_parsers_agree(line[:at] + bytes([control]) + line[at:])


@pytest.mark.parametrize("piece", ["|", "|a b ", " c", " d:2", " |e:0 f", " |g:1e-30 h:1e-30"])
def test_any_number_of_short_pieces_gives_the_same_rows(piece):
    lines = (f"1 | x{piece * count}\n" for count in range(200))
    assert assert_parsers_agree("".join(lines).encode()) == 1


def test_one_odd_line_costs_only_its_neighbours_the_fast_path():
    text = plain_text(random.Random(0), 1000)
    assert 0.9 < assert_parsers_agree(text + b"1\t| a\n" + text) < 1


@pytest.mark.parametrize("name", ["avazu.vw.gz", "criteo.vw.gz", "sms_spam.vw.gz"])
def test_public_data_takes_the_fast_path(name):
    assert assert_parsers_agree(gzip.decompress(Path(real_data(name)).read_bytes())) == 1
