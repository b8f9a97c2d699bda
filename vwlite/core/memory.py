"""Memory for a full weight table."""

import mmap
import threading
from contextlib import suppress

from vwlite.core.limits import usable_cores
from vwlite.core.machine import offset_to_multiple, touch_pages

HUGE_PAGE = 2 << 20
_BYTES_PER_THREAD = 16 << 20


def zeroed_memory(size: int) -> memoryview:
    """Allocate zeros, on huge pages where there are any.

    The first touch of every page can take longer than a whole pass, so all cores do it now.
    """
    mapping = mmap.mmap(-1, size + HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    if size >= HUGE_PAGE:  # a smaller table would take a whole one, for each model of a sweep
        with suppress(AttributeError, OSError):  # only advice, and only on Linux
            mapping.madvise(mmap.MADV_HUGEPAGE)
    memory = memoryview(mapping)[offset_to_multiple(mapping, HUGE_PAGE) :][:size]
    if count := min(usable_cores(), size // _BYTES_PER_THREAD):
        share = size // count
        parts = (memory[at * share : (at + 1) * share] for at in range(count))
        threads = [threading.Thread(target=touch_pages, args=(part,)) for part in parts]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    return memory
