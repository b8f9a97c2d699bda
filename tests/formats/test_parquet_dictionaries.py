"""The dictionaries of a Parquet table of predictions, as pyarrow and Polars read them."""

import random
import string

import polars as pl
import pyarrow.parquet as pq
import pytest

from tests.support import vwlite, write
from vwlite.formats.tables import parquet
from vwlite.readers.tables import csv_table


def write_table(texts=None, numbers=None):
    """Keep a column of texts and one of numbers, each given as cells."""
    columns = (texts or [""] * len(numbers), numbers or [""] * len(texts))
    rows = (f"1,{text},{number}\n" for text, number in zip(*columns, strict=True))
    write("d.csv", "y,text,number\n" + "".join(rows))
    vwlite(
        "d.csv --label y --drop text --numeric number --with_columns text,number -t "
        "--predictions_table t.parquet"
    )


def column(name):
    values = pq.read_table("t.parquet")[name].to_pylist()
    assert pl.read_parquet("t.parquet")[name].to_list() == values
    return values


def has_dictionaries(at):
    facts = pq.read_metadata("t.parquet")
    groups = map(facts.row_group, range(facts.num_row_groups))
    return [group.column(at).has_dictionary_page for group in groups]


def first_dictionary(name):
    """pyarrow would shorten a dictionary with duplicates, and so misread the later entries."""
    texts = pq.read_table("t.parquet", read_dictionary=[name])[name]
    assert texts.to_pylist() == column(name)
    return texts.chunk(0).dictionary.to_pylist()


@pytest.mark.parametrize("seed", range(12))
def test_repeated_cells_of_any_size_come_back(seed, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1000)
    rng = random.Random(seed)
    letters, longest = rng.choice(["ab", "ab7-é日"]), rng.choice([3, 8, 9, 40])
    words = ["".join(rng.choices(letters, k=rng.randint(1, longest))) for _ in range(150)]
    figures = [f"{rng.uniform(-9, 9):.{rng.choice([0, 1, 3, 12])}f}" for _ in range(150)]
    empty = [""] * rng.choice([0, 1, 150])
    texts, numbers = (rng.choices(each + empty, k=30_000) for each in (words, figures))
    write_table(texts, numbers)
    assert has_dictionaries(0)[0]
    assert has_dictionaries(1)[0]
    assert column("text") == [text or None for text in texts]
    assert list(map(repr, column("number"))) == [
        repr(float(number) if number else None) for number in numbers
    ]


@pytest.mark.parametrize(
    ("distinct", "bits"),
    [(1, 1), *((2**bits, bits) for bits in range(1, 17)), (3, 2), (257, 9), (65_537, 24)],
)
def test_an_index_has_the_bits_that_its_dictionary_needs(distinct, bits):
    """A column without gaps needs no further bit for each row."""
    texts = [f"k{at}" for at in range(distinct)] * max(2, 2000 // distinct) + ["k0"]
    write_table(texts)
    assert has_dictionaries(0) == [True]
    assert first_dictionary("text") == texts[:distinct]
    assert column("text") == texts
    chunk = pq.read_metadata("t.parquet").row_group(0).column(0)
    end = chunk.dictionary_page_offset + chunk.total_compressed_size
    assert 8 * (end - chunk.data_page_offset) // len(texts) == bits


@pytest.mark.parametrize("size", [9, 16, 17, 25, 32, 33, 40, 41, 49])
def test_long_texts_that_differ_in_any_one_byte_are_told_apart(size):
    """Each column varies one byte, in enough ways that some of its texts meet in the hash table."""
    letters = (string.ascii_letters + string.digits) * 2
    columns = {
        f"c{at}": [("_" * at + letter).ljust(size, "_") for letter in letters] for at in range(size)
    }
    pl.DataFrame(columns).with_columns(y=1).write_csv("d.csv")
    vwlite("d.csv --label y --categorical all --with_columns all -t --predictions_table t.parquet")
    assert has_dictionaries(0) == [True]
    assert pq.read_table("t.parquet", columns=[*columns]).to_pydict() == columns


def test_a_long_text_that_repeats_among_distinct_ones_is_written_out_each_time():
    texts = [f"t{at}" if at % 5 else "long " * 200 + "text" for at in range(3000)]
    write_table(texts)
    assert has_dictionaries(0) == [False]
    assert column("text") == texts


def test_texts_that_differ_only_in_invalid_bytes_share_an_entry():
    tags = [b"a\xff", b"a?", b"a\xfe", b"b", b"long_enough\xff", b"long_enough?", b"the_very_last"]
    write("d", b"".join(b"1 '" + tag + b"| a\n" for tag in tags * 30))
    vwlite("-d d --with_columns tag --predictions_table t.parquet")
    distinct = ["a?", "b", "long_enough?", "the_very_last"]
    assert first_dictionary("tag") == distinct
    assert column("tag") == [distinct[at] for at in (0, 0, 0, 1, 2, 2, 3)] * 30


@pytest.mark.parametrize(("prefix", "most"), [("k", 750), ("a long category ", 500)])
def test_long_texts_must_repeat_more_than_short_ones_to_get_a_dictionary(prefix, most):
    for distinct in (most, most + 1):
        texts = [f"{prefix}{at % distinct}" for at in range(1000)]
        write_table(texts)
        assert has_dictionaries(0) == [distinct == most]
        assert column("text") == texts


def test_a_column_goes_without_a_dictionary_once_it_stops_repeating(monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1000)
    numbers = [at % 5 if at < 100_000 else at for at in range(250_000)]
    texts = [f"row {number}" for number in numbers]
    write_table(texts, numbers)
    for at in range(2):
        assert has_dictionaries(at)[0]
        assert not has_dictionaries(at)[-1]
    assert (column("text"), column("number")) == (texts, numbers)


@pytest.mark.parametrize(("distinct", "wait"), [(1, 0), (500, 64)])
def test_a_column_gets_a_dictionary_again_once_it_repeats(distinct, wait, monkeypatch):
    """A row group has some hundreds of rows, so the first is all but empty, or else full."""
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1)
    monkeypatch.setattr(csv_table, "BLOCK_BYTES", 4000)
    texts = [f"text number {at}" for at in range(distinct)] + [""] * 1000
    texts += ["the usual text"] * 30_000
    write_table(texts, ["1"] * len(texts))
    assert has_dictionaries(0).index(True) == 1 + wait
    assert all(has_dictionaries(0)[1 + wait :])
    assert column("text") == [text or None for text in texts]
