"""Patterns in -d, and the cutting of files into shards."""

from itertools import pairwise
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from tests.models import same_files
from tests.support import random_lines, vwlite, write
from vwlite.options.resolve import resolve_config
from vwlite.readers.shards import count_lines, cut_into_shards


def test_a_pattern_reads_its_files_in_sorted_order():
    Path("logs/part-dir").mkdir(parents=True)
    for name in "bca":
        write(f"logs/part-{name}", "".join(random_lines(20, seed=ord(name))))
    vwlite("-d 'logs/part-*' -f by_pattern")
    vwlite("logs/part-a logs/part-b logs/part-c -f by_name")
    assert same_files("by_pattern", "by_name")


def test_a_file_with_that_very_name_is_no_pattern():
    write("day[1].vw", "1 | a\n")
    write("day1.vw", "1 | a\n1 | b\n")
    assert vwlite("-d day[1].vw").figure("number of examples") == 1


def test_a_pattern_that_matches_nothing_is_an_error():
    assert "no file matches" in vwlite("-d 'logs/*.vw'", status=1).stderr


@given(st.text("ab\n", max_size=60), st.integers(1, 70))
def test_shards_are_whole_lines_and_cover_the_file(text, size):
    shards = cut_into_shards(resolve_config({"shard_size": size}), [write("a.vw", text)])
    assert "".join(text[shard.start : shard.stop] for shard in shards) == text
    assert all(text[a.stop - 1] == "\n" and b.start < b.stop for a, b in pairwise(shards))
    assert sum(map(count_lines, shards)) == text.count("\n")
    longest_line = max(map(len, text.split("\n"))) + 1
    assert all(shard.stop - shard.start <= size + longest_line for shard in shards)
