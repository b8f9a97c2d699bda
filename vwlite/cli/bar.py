"""The progress bar that sits under the table on a terminal."""

import sys
import threading

from tqdm import tqdm

WITH_TOTAL = "{desc}{percentage:3.0f}%|{bar}| {n_fmt} examples, {rate_noinv_fmt}, {remaining} left"
WITHOUT_TOTAL = "{desc}{n_fmt} examples, {rate_noinv_fmt}, {elapsed} so far"

tqdm.set_lock(threading.RLock())  # the default lock makes a needless semaphore
tqdm.monitor_interval = 0


class Bar:
    """Counts the examples of one read, and estimates their total from the bytes read."""

    def __init__(self, title: str, size: int | None, max_examples: int | None) -> None:
        self._size = size
        self._max_examples = max_examples
        self._bytes = 0
        self.meter = tqdm(
            desc=title,
            file=sys.stderr,
            bar_format=WITHOUT_TOTAL,
            unit="",
            unit_scale=True,
            miniters=1,
            leave=False,
            dynamic_ncols=True,
        )

    def advance(self, examples: int, byte_count: int) -> None:
        bar = self.meter
        self._bytes += byte_count
        had_total, done = bool(bar.total), bar.n + examples
        totals = [self._max_examples] if self._max_examples else []
        if self._size and 0 < self._bytes <= self._size:
            totals.append(round(done * self._size / self._bytes))
        bar.total = max(min(totals), done) if totals else None
        bar.bar_format = WITH_TOTAL if bar.total else WITHOUT_TOTAL
        bar.update(examples)
        if bar.total and not had_total:
            bar.refresh()
