import threading
import time
from functools import partial

import pytest

from vwlite.core.backlog import LONG, Backlog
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


def results_of(jobs, threads, backlog):
    return Pipeline(jobs, lambda result: result, threads, lambda: None, backlog).results()


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_slow_backlog_is_done_in_order_and_holds_the_results_back(threads):
    done, backlog = [], Backlog()
    jobs = ((partial(int, number), True) for number in range(60))
    for number in results_of(jobs, threads, backlog):
        assert number - len(done) <= LONG + 1  # one may have been begun
        backlog.add(lambda number=number: done.append(slowly(number)))
    backlog.finish()
    assert done == list(range(60))


@pytest.mark.parametrize("threads", [1, 2])
def test_the_backlog_is_done_while_no_job_comes(threads):
    backlog, is_done = Backlog(), threading.Event()

    def jobs():
        yield partial(str, "first"), False
        yield partial(bool, is_done.wait(30)), False

    results = results_of(jobs(), threads, backlog)
    assert next(results) == "first"
    backlog.add(is_done.set)
    assert list(results) == [True]


def test_a_worker_does_the_backlog_while_the_caller_is_busy():
    backlog, is_done = Backlog(), threading.Event()
    results = results_of([(int, False)] * 2, 2, backlog)
    next(results)
    backlog.add(is_done.set)
    next(results)
    assert is_done.wait(30)
    results.close()
