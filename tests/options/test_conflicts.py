"""The refused pairs of options are those that refused_pairs.txt lists, and no others."""

from itertools import combinations
from pathlib import Path

from vwlite import UsageError
from vwlite.options.config import OPTIONS
from vwlite.options.resolve import check_given

FRONT_ENDS = ["Workspace", "--daemon"]


def other_value(option):
    """Return a valid value that is not the option's default."""
    if option.type is bool:
        return not option.default
    if option.choices:
        return option.choices[-1]
    return {
        int: min(7, option.at_most) if option.at_most is not None else 7,
        float: 0.25,
        str: "x",
    }[option.type]


def is_refused(names, front_end=None):
    try:
        check_given({name: other_value(OPTIONS[name]) for name in names}, front_end)
    except UsageError as error:
        if "does not work with" not in str(error):
            raise
        return True
    return False


def refused_pairs():
    pairs = {frozenset(pair) for pair in combinations(OPTIONS, 2) if is_refused(pair)}
    for front_end in FRONT_ENDS:
        pairs |= {frozenset([front_end, name]) for name in OPTIONS if is_refused([name], front_end)}
    return pairs


def test_the_refused_pairs_are_the_listed_ones():
    listed = set()
    for paragraph in Path(__file__).with_name("refused_pairs.txt").read_text().split("\n\n"):
        subject, names = paragraph.split(":")
        listed |= {frozenset([subject, name]) for name in names.split()}
    assert refused_pairs() == listed
