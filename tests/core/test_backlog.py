import threading
from functools import partial

import pytest

from vwlite.core.backlog import MOST_WAITING, Backlog


def test_few_items_wait_for_a_helper_that_never_comes():
    done, backlog = [], Backlog()
    waiting = []
    for number in range(20):
        backlog.add(partial(done.append, number))
        waiting.append(number + 1 - len(done))
    assert max(waiting) == MOST_WAITING


def test_finishing_waits_for_the_item_that_a_helper_has_begun():
    done, backlog = [], Backlog()
    has_begun, may_end = threading.Event(), threading.Event()

    def slow_item():
        has_begun.set()
        may_end.wait()
        done.append("first")

    backlog.add(slow_item)
    backlog.add(partial(done.append, "second"))
    threading.Thread(target=backlog.help).start()
    has_begun.wait()
    backlog.help()
    assert done == []
    threading.Timer(0.05, may_end.set).start()
    backlog.finish()
    assert done == ["first", "second"]


def backlog_that_fails(kind, done):
    def fail():
        raise kind

    backlog = Backlog()
    for item in (partial(done.append, "before"), fail, partial(done.append, "after")):
        backlog.add(item)
    return backlog


def test_a_helpers_failure_is_raised_on_the_thread_that_adds():
    done = []
    backlog = backlog_that_fails(MemoryError, done)
    while backlog.needs_help:
        backlog.help()
    for call in (backlog.finish, partial(backlog.add, done.clear), backlog.finish):
        with pytest.raises(MemoryError):
            call()
    assert done == ["before"]


def test_an_interrupt_leaves_no_gap_and_is_raised_only_once():
    done = []
    backlog = backlog_that_fails(KeyboardInterrupt, done)
    with pytest.raises(KeyboardInterrupt):
        backlog.finish()
    backlog.finish()
    assert done == ["before"]
