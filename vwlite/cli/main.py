"""The `vwlite` command: arguments in, exit status out."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vwlite import __version__
from vwlite.callbacks import Callbacks, Interrupted
from vwlite.cli.console import Console
from vwlite.core.errors import UsageError, VwliteError
from vwlite.core.simd import vector_path
from vwlite.core.typing import TYPE_CHECKING, NoReturn
from vwlite.options.arguments import parse_arguments
from vwlite.options.config import Options
from vwlite.training.job import run_job

if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # the same, without the enums that take 2 ms to make

# One request often arrives twice: `timeout` signals the process and then its group.
ECHO_SECONDS = 0.3


def main() -> NoReturn:
    _fill_closed_streams()
    status = run_command(sys.argv[1:])
    # Every output is closed by now. A thread may still be waiting on a pipe, and the orderly
    # shutdown would take a tenth of a short run.
    os._exit(status)


def run_command(arguments: Sequence[str]) -> int:
    console = Console(quiet=False)
    try:
        given = parse_arguments(arguments)
        console = Console(quiet=bool(given.get("quiet")))
        if given.pop("help", False) or (not arguments and os.isatty(0)):
            from vwlite.cli.help import help_text  # click, which lays it out, is slow to import

            print(help_text(), end="", flush=True)
        elif given.pop("version", False):
            print(f"vwlite {__version__} ({vector_path()})", flush=True)
        elif "completion" in given:
            from vwlite.cli.completion import completion_script

            print(completion_script(given["completion"]), end="", flush=True)
        else:
            with _handling_stop_signals(console):
                _dispatch(given, console)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except Interrupted as stop:
        from signal import Signals

        _explain(console, f"interrupted by {Signals(stop.signal_number).name}", stop)
        return 128 + stop.signal_number
    except (VwliteError, MemoryError, OSError) as error:
        cause = "out of memory" if isinstance(error, MemoryError) else error
        _explain(console, f"error: {cause}", error)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _dispatch(given: Options, console: Console) -> None:
    if "cluster" in given:  # it and --merge refuse the other jobs' options
        from vwlite.cluster.job import run_cluster_job

        console.conclude(run_cluster_job(given, console))
    elif "merge" in given:
        from vwlite.training.merge_job import run_merge

        run_merge(given, console)
    elif given.keys() & {"daemon", "port", "pid_file"} and not given.get("no_daemon"):
        from vwlite.cli.daemon import run_daemon  # asyncio is slow to import

        run_daemon(given, console)
    else:
        console.conclude(run_job(given, console))


@contextmanager
def _handling_stop_signals(callbacks: Callbacks) -> Iterator[None]:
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


def _explain(console: Console, message: str, error: BaseException) -> None:
    for line in (message, *getattr(error, "__notes__", ())):
        console.say(line)


def _fill_closed_streams() -> None:
    """Keep a file that the run opens from taking the number of a closed standard stream."""
    # Each is opened the wrong way round, so that using it is still an error.
    for descriptor, mode in enumerate([os.O_WRONLY, os.O_RDONLY, os.O_RDONLY]):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
