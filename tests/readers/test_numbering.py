"""A numbered cache spares a model its look-up, and changes no result."""

import random
from pathlib import Path

import pytest

from tests.models import same_files
from tests.support import random_lines, vwlite, write
from vwlite.readers import cache
from vwlite.readers.text import line_blocks

PACKED = "--ftrl -b 20"


@pytest.fixture
def decoded(monkeypatch):
    """Whether each numbered record was decoded as places."""
    calls, decode = [], cache.decode_numbered
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(cache, "decode_numbered", lambda *all: calls.append(all[3]) or decode(*all))
    return calls


def colliding_lines(count, ids):
    """Three in four of the ids share their slot at 20 bits with another."""
    rng = random.Random(count)
    for _ in range(count):
        names = (rng.randrange(ids) + (rng.randrange(4) << 20) for _ in range(rng.randrange(30)))
        yield f"{rng.choice([-1, 1])} 'tag| {' '.join(map(str, names))} 11650396 12698972:2\n"


def assert_as_without_cache(flags):
    vwlite(f"-d d {flags} -f plain -p plain.p")
    assert "cache" not in vwlite(f"-d d {flags} -f m -p m.p --cache_file c").stderr
    assert same_files("m", "plain")
    assert same_files("m.p", "plain.p")


@pytest.mark.parametrize(
    ("flags", "as_places"),
    [
        (PACKED, True),
        ("--coin -b 20 --noconstant --passes 3", True),
        ("-b 20 --examples 700", True),
        ("--ftrl -b 24", False),
        ("--ftrl -b 10", False),
        (f"{PACKED} -q ab", False),
        (f"{PACKED} --shuffle", False),
        ("--adagrad --batch_size 3 -b 20", False),
        ("-i start", False),
    ],
)
def test_any_model_learns_as_from_the_text(decoded, flags, as_places):
    scattered = "1 |a x |b y |a z\n"
    write("d", "".join(["1 |\n", *colliding_lines(600, 900), *random_lines(600), scattered]))
    vwlite(f"-d d {PACKED} --cache_file c -f start")
    assert_as_without_cache(flags)
    assert set(decoded) == {as_places}


def test_a_sweep_gets_the_hashes(decoded):
    write("d", "".join(random_lines(300)))
    vwlite(f"-d d {PACKED} --cache_file c")
    vwlite("-d d -b 20 --tune --cache_file c")
    assert set(decoded) == {False}


def test_numbering_stops_where_the_table_turns_dense(decoded):
    write("d", "".join(colliding_lines(9000, 10**6)))
    vwlite(f"-d d {PACKED} --cache_file c")
    assert_as_without_cache(PACKED)
    assert set(decoded) == {False}
    assert len(decoded) < Path("d").stat().st_size / line_blocks.BLOCK_BYTES - 5


def test_a_checkpoint_from_the_cache_resumes_on_the_text(decoded):
    lines = list(colliding_lines(900, 500))
    write("d", "".join([*lines[:700], "oops\n", *lines[700:]]))
    vwlite(f"-d d {PACKED} --cache_file c --skip_bad_lines")
    vwlite(f"-d d {PACKED} --cache_file c -f m", status=1)
    assert set(decoded) == {True}
    write("d", "".join(lines))
    assert "after 700 examples" in vwlite(f"-d d {PACKED} -f m --resume").stderr
    vwlite(f"-d d {PACKED} -f plain")
    assert same_files("m", "plain")


@pytest.mark.parametrize("from_end", [1, 4, 5, 12, 13, 40])
def test_a_damaged_numbering_is_rebuilt(from_end):
    write("d", "".join(random_lines(100)))
    vwlite(f"-d d {PACKED} --cache_file c -f plain")
    content = bytearray(Path("c").read_bytes())
    content[-from_end] ^= 1
    write("c", bytes(content))
    assert "damaged" in vwlite(f"-d d {PACKED} --cache_file c -f m").stderr
    assert same_files("m", "plain")
