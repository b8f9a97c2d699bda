"""Turning the signals that end a process into a request to stop."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from vwlite.callbacks import Callbacks, Interrupted

# One request often arrives twice: `timeout` signals the process and then its group.
ECHO_SECONDS = 0.3


@contextmanager
def handling_stop_signals(callbacks: Callbacks) -> Iterator[None]:
    """Let a run that can save its work stop itself. A second signal stops it at once."""
    first_at = 0.0

    def on_signal(number: int, _frame: object) -> None:
        nonlocal first_at
        if not callbacks.stop_signal:
            callbacks.stop_signal, first_at = number, time.monotonic()
            if callbacks.can_wait:
                return
        elif number == signal.SIGHUP or time.monotonic() - first_at < ECHO_SECONDS:
            return
        raise Interrupted(number, at_once=True)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
