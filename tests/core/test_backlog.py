import threading
from functools import partial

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
