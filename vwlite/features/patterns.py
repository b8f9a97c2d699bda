"""Which groups are crossed: VW's normalised list of interactions, and its wildcards."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations_with_replacement, product
from math import comb

from vwlite.options.groups import WILDCARD

WILD_GROUPS = frozenset(range(0x20, 0x7F)) - {WILDCARD}


def normalise(patterns: Iterable[bytes], keep_duplicates: bool) -> list[bytes]:
    """Sort the patterns and keep the first of those that are rearrangements of each other."""
    kept = []
    seen = set()
    for pattern in sorted(patterns, key=lambda pattern: (len(pattern), pattern)):
        in_order = bytes(sorted(pattern))
        if keep_duplicates or in_order not in seen:
            seen.add(in_order)
            kept.append(in_order if len(set(pattern)) < len(pattern) else pattern)
    return kept


def fill_wildcards(patterns: list[bytes], present: bytes, keep_duplicates: bool) -> list[bytes]:
    """Return the patterns over these groups. An empty group crosses to nothing, so the groups of
    a whole batch give each of its rows the list that its own would."""
    if not any(WILDCARD in pattern for pattern in patterns):
        return patterns
    groups = sorted(WILD_GROUPS.intersection(present))
    every = (filled for pattern in patterns for filled in _filled(pattern, groups, keep_duplicates))
    return normalise(every, keep_duplicates)


def count_fillings(patterns: list[bytes], group_count: int, keep_duplicates: bool) -> int:
    """Return how many patterns the wildcards make of so many groups, without making them."""
    counts = [pattern.count(WILDCARD) for pattern in patterns]
    if not any(counts):
        return 0
    if keep_duplicates:
        return sum(group_count**count for count in counts)
    return sum(comb(group_count + count - 1, count) if count else 1 for count in counts)


def covers(pattern: bytes, groups: bytes) -> bool:
    """Return whether a pattern crosses these groups, in any order."""
    left = Counter(groups) - Counter(pattern)
    return (
        len(pattern) == len(groups)
        and left.total() == pattern.count(WILDCARD)
        and WILD_GROUPS.issuperset(left)
    )


def _filled(pattern: bytes, groups: list[int], keep_duplicates: bool) -> Iterator[bytes]:
    count = pattern.count(WILDCARD)
    fillings: Iterable[tuple[int, ...]]
    if keep_duplicates:
        fillings = product(groups, repeat=count)
    else:  # VW fills pairs in ascending order, and longer runs in descending order
        fillings = combinations_with_replacement(groups if count < 3 else groups[::-1], count)
    for filling in map(iter, fillings):
        yield bytes(next(filling) if group == WILDCARD else group for group in pattern)
