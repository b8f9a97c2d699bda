"""Finding the cells of a sparse table ahead of the learning thread changes no result."""

import random

import pytest

from tests.fast_path import text_parser
from tests.models import same_files, weights
from tests.support import assert_same_predictions, numbers, vwlite, write
from vwlite.core.buffer import Buffer
from vwlite.model.model import Model
from vwlite.options.resolve import resolve_config
from vwlite.readers.text import line_blocks


def random_rows(count, seed, ids=1 << 20):
    """Return lists of slots. Some are common, such as 0, and most are rare."""
    rng = random.Random(seed)
    return [[rng.randrange(rng.choice([5, 500, ids])) for _ in range(30)] for _ in range(count)]


def as_text(rows):
    return "".join(f"{row[0] % 2} | {' '.join(map(str, row))}\n" for row in rows)


@pytest.mark.parametrize("flags", ["--ftrl", "--oaa 2 --indexing 0", "--passes 2"])
def test_keys_may_be_added_while_other_threads_search(flags, monkeypatch):
    flags = f"{flags} -b 26 -d {write('d', as_text(random_rows(4000, 0)))}"
    vwlite(f"{flags} --threads 1 -f alone -r alone.r")
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 5000)
    vwlite(f"{flags} --threads 6 -f together -r together.r")
    assert same_files("alone", "together")
    assert same_files("alone.r", "together.r")


def test_fixed_weights_are_found_whether_they_are_zero_or_absent():
    data = write("d", as_text(random_rows(2000, 0)))
    vwlite(f"--ftrl --l1 0.3 -b 21 --noconstant -d {data} -f m")
    rows, known = [*random_rows(300, 0), *random_rows(300, 1)], weights("m")
    assert known[0] != 0
    assert 0.1 < sum(known[row[-1]] == 0 for row in rows[:300]) / 300 < 0.9
    vwlite(f"-t -i m -d {write('asked', as_text(rows))} -r r")
    assert_same_predictions(numbers("r")[:, 0], known[rows].sum(axis=1))


@pytest.mark.parametrize(("batches", "is_dense"), [(4, True), (2, False)])
def test_new_keys_in_prepared_batches_count_toward_turning_dense(batches, is_dense):
    config = resolve_config({"ftrl": True, "bit_precision": 20})  # dense from 65,536 slots
    model, parser = Model.blank(config), text_parser()
    rows = [[random.Random(seed).sample(range(1 << 20), 25_000)] for seed in range(batches)]
    pieces = [model.prepare(parser.parse(Buffer(as_text(each).encode()))) for each in rows]
    model.task.learn(pieces[0], 0, 1)
    assert not model.rule.table.dense
    model.rule.table.reserve()
    assert model.rule.table.dense == is_dense
