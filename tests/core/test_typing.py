import pickle
import typing

import pytest

from vwlite.core.typing import NamedTuple


class Ours(NamedTuple):
    """A point."""

    x: int
    y: int = 2

    @property
    def total(self):
        return self.x + self.y


class Theirs(typing.NamedTuple):
    """A point."""

    x: int
    y: int = 2


@pytest.mark.parametrize("name", ["_fields", "_field_defaults", "__doc__", "__module__"])
def test_our_named_tuple_is_like_that_of_typing(name):
    assert getattr(Ours, name) == getattr(Theirs, name)
    assert pickle.loads(pickle.dumps(Ours(1)._replace(x=3))).total == 5
