import time
from functools import partial

import pytest

from vwlite.core.pipeline import Pipeline, map_ahead


def slowly(number, failing=None):
    time.sleep(number * 7 % 5 / 2000)  # so that jobs end out of order
    if number == failing:
        raise ValueError(number)
    return number


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("step", ["work", "turn"])
def test_turns_come_in_order_and_end_at_a_failure(threads, step):
    turns, handed_over = [], []

    def in_turn(number):
        turns.append(slowly(number, 30 if step == "turn" else None))
        return -number

    failing = 30 if step == "work" else None
    jobs = ((partial(slowly, number, failing), True) for number in range(60))
    with pytest.raises(ValueError, match="30"):
        handed_over.extend(Pipeline(jobs, in_turn, threads, lambda: None).results())
    assert turns == [-each for each in handed_over] == list(range(30))


@pytest.mark.parametrize("threads", [1, 2])
def test_mapping_ahead_keeps_the_order(threads):
    assert list(map_ahead(slowly, range(30), threads)) == list(range(30))
