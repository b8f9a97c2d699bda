from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tests.models import same_files
from tests.support import real_data, vwlite, vwlite_process, write
from vwlite.loader import shuffle
from vwlite.readers.text import line_blocks

SORTED = "".join(f"{1 if row < 500 else -1} '{row} | a{row % 7} r{row}\n" for row in range(1000))


def order(path="p"):
    return [int(line.split()[1]) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("pile_bytes", [1 << 20, 2000, 1])
def test_each_pass_is_a_fresh_and_thorough_permutation(monkeypatch, pile_bytes):
    monkeypatch.setattr(shuffle, "PILE_BYTES", pile_bytes)
    vwlite(f"--shuffle --passes 2 --holdout_off -d {write('d', SORTED)} -p p")
    first, second = np.reshape(order(), (2, 1000))
    assert sorted(first) == sorted(second) == list(range(1000))
    for one, other in ((first, np.arange(1000)), (first, second), (first[1:], first[:-1])):
        assert abs(np.corrcoef(one, other)[0, 1]) < 0.12  # four standard deviations


def test_every_order_is_as_likely(monkeypatch):
    monkeypatch.setattr(shuffle, "PILE_BYTES", 100)  # piles of two rows and one
    vwlite(
        f"--shuffle --passes 600 --holdout_off --threads 1 -p p"
        f" -d {write('d', ''.join(SORTED.splitlines(True)[:3]))}"
    )
    counts = Counter(map(tuple, np.reshape(order(), (600, 3))))
    assert len(counts) == 6
    assert all(60 < count < 140 for count in counts.values())


def test_the_seed_alone_decides(monkeypatch):
    vwlite(f"--shuffle -d {write('d', SORTED)} -f m -p p")
    vwlite_process("--shuffle -f piped", stdin=SORTED)
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 4096)
    vwlite("--shuffle -d d -f blocks --threads 5 -c")
    assert same_files("m", "piped")
    assert same_files("m", "blocks")
    vwlite("--shuffle -d d -p other --random_seed 1")
    assert order("other") != order()


@pytest.mark.parametrize(
    ("flags", "held"), [("", range(9, 1000, 10)), ("--holdout_after 900", range(900, 1000))]
)
def test_the_holdout_set_is_fixed(flags, held):
    lines = (f"1 '{row} | r{row}\n" for row in range(1000))
    vwlite(f"--shuffle --passes 3 --noconstant -b 28 {flags} -d {write('d', ''.join(lines))} -f m")
    vwlite("-t -i m -d d -p p --shuffle")
    unlearned = [
        int(line.split()[1]) for line in Path("p").read_text().splitlines() if line.startswith("0 ")
    ]
    assert unlearned == list(held)


def test_a_bad_line_is_met_in_the_files_order():
    assert (
        "d:1001:1: "
        in vwlite(
            f"--shuffle -d {write('d', SORTED + 'x | a' + chr(10) + 'y | a')}", status=1
        ).stderr
    )


def test_it_rescues_a_file_sorted_by_class():
    flags = f"--pistol --oaa 77 -b 22 --loss_function logistic -d {real_data('banking77.vw.gz')}"
    flags += f" --validation {real_data('banking77_test.vw.gz')}"
    assert vwlite(flags).loss > 0.9
    assert vwlite(f"{flags} --shuffle").loss < 0.5
