"""The daemon as a process: going into the background, and the files that say where it is."""

import asyncio
import os
import signal
import stat
from contextlib import suppress
from pathlib import Path

from vwlite.callbacks import Interrupted
from vwlite.cli.console import Console
from vwlite.core.errors import OutputError
from vwlite.core.files import AtomicOutput
from vwlite.core.paths import descriptor_of, is_special
from vwlite.daemon.server import SIGNALS, Server, listen
from vwlite.daemon.service import Service, load_model
from vwlite.options.config import ALL_OUTPUTS, Config, Options


def run_daemon(given: Options, console: Console) -> None:
    """Start the daemon. It detaches only when its port is open and nothing more can fail."""
    given = {**given, "daemon": True}  # --port and --pid_file imply it
    model = load_model(given, console)
    config = model.config
    with listen(config) as listening:
        host, port = listening.getsockname()[:2]
        service = Service(model, given, console)
        del model  # or a reload could not free it
        console.on_start(config, [f"{host} port {port}"])
        signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)  # until the server can take them
        if config.foreground:
            _announce(config, os.getpid(), port)
        elif child := os.fork():
            try:
                _announce(config, child, port)
            except (OutputError, OSError):
                os.kill(child, signal.SIGKILL)
                raise
            return
        else:
            _detach(config)
        try:
            console.conclude(asyncio.run(Server(service, listening, console).serve()))
        finally:
            _remove_pid_file(config.pid_file)
    if console.stop_signal != signal.SIGTERM:
        raise Interrupted(console.stop_signal)


def _announce(config: Config, pid: int, port: int) -> None:
    for path, number in (config.pid_file, pid), (config.port_file, port):
        if path is not None:
            with AtomicOutput(path) as output:
                output.write(b"%d\n" % number)


def _remove_pid_file(path: str | None) -> None:
    """Remove the file before its pid can be reused, unless a newer daemon has rewritten it."""
    with suppress(OSError):
        if path and not is_special(path) and Path(path).read_bytes() == b"%d\n" % os.getpid():
            os.unlink(path)


def _detach(config: Config) -> None:
    """Leave the session and close inherited pipes, which the parent may be waiting on."""
    os.setsid()
    written = set(map(descriptor_of, config.paths(ALL_OUTPUTS).values()))
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        for stream in {1, 2} - written:
            mode = os.fstat(stream).st_mode
            if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
                os.dup2(nothing.fileno(), stream)
