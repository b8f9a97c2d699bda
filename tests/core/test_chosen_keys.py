"""Ids and words that were chosen to collide in a hash table."""

import os

import numpy as np
import pytest

from tests.models import same_files
from tests.support import vwlite, write

IDS = np.arange(1 << 22, dtype=np.uint32)
COLLIDING = IDS[IDS * np.uint32(0x9E3779B9) < 2**32 // 800].tolist()


def write_ids(ids):
    rows = (" ".join(map(str, ids[at : at + 20])) for at in range(0, len(ids), 20))
    write("d", "".join(f"{at % 2} | {row}\n" for at, row in enumerate(rows)) * 2)


@pytest.fixture
def draws(monkeypatch):
    """The sizes of the random numbers that are asked for."""
    sizes, urandom = [], os.urandom
    monkeypatch.setattr(os, "urandom", lambda size: sizes.append(size) or urandom(size))
    return sizes


@pytest.mark.parametrize(
    "flags", ["--sparse_weights", "--invert_hash names", "--top_features 3", "--coord_descent"]
)
def test_an_index_changes_its_hash_only_when_ids_collide(flags, draws):
    def count_draws(ids):
        write_ids(ids)
        draws.clear()
        vwlite(f"-d d -b 22 {flags}")
        return draws.count(4)

    usual = count_draws(IDS[:10].tolist())  # for the names of temporary files
    assert count_draws(IDS[: len(COLLIDING)].tolist()) == usual < count_draws(COLLIDING) < 20


def test_the_results_do_not_depend_on_the_hash():
    write_ids(COLLIDING)
    vwlite("-d d -b 22 --sparse_weights -f first -p first.p")
    vwlite("-d d -b 22 --sparse_weights -f second --threads 3")
    assert same_files("first", "second")
    write_ids(list(range(len(COLLIDING))))  # the same problem, under other names
    vwlite("-d d -b 22 --sparse_weights -p renamed.p")
    assert same_files("first.p", "renamed.p")


def test_label_words_of_every_length_are_told_apart():
    words = [letter * size for size in range(1, 20) for letter in "ab"]
    write("d", "".join(f"{word} | {word}\n" for word in words))
    vwlite(f"--oaa {len(words)} --named_labels {','.join(words)} --noconstant -d d -f m")
    vwlite("-t -i m -d d -p p")
    assert same_files("p", write("words", "".join(f"{word}\n" for word in words)))


def test_a_parquet_dictionary_has_a_random_hash_that_does_not_show_in_the_file(draws):
    def count_draws(table):
        draws.clear()
        vwlite(f"-d d --with_columns tag --predictions_table {table}")
        return draws.count(8)

    write("d", "".join(f"1 '{'a' * (at % 15)}{at % 700}| a\n" for at in range(9000)))
    count_draws("first.parquet")  # which may also load modules that draw
    # One is for the dictionary, and one for the long texts of each of the two columns.
    assert count_draws("second.parquet") == count_draws("t.csv") + 3
    assert same_files("first.parquet", "second.parquet")
