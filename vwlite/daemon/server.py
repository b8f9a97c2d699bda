"""The event loop: it accepts clients, reloads the model on SIGHUP, and winds down when told to."""

import asyncio
import os
import signal
import socket
from functools import cache, partial
from typing import Any

from vwlite.callbacks import Callbacks, plural
from vwlite.core.errors import OutputError, UsageError, VwliteError
from vwlite.daemon.connection import Connection
from vwlite.daemon.service import Service
from vwlite.options.config import Config
from vwlite.training.results import Outcome

SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
MAX_CONNECTIONS = 4096
SPARE_DESCRIPTORS = 32  # for models and the loop's own
QUIET_SECONDS = 0.05
GRACE_SECONDS = 2.0


def listen(config: Config) -> socket.socket:
    if not config.host:  # as from an unset variable; to the system, it means every interface
        raise UsageError("--host needs an address; every interface is 0.0.0.0")
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        listening = socket.create_server((config.host, config.port), family=family)
    except (OSError, TypeError) as error:  # the second is for a name that IDNA cannot encode
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise OutputError(f"cannot listen on {config.host} port {config.port}: {reason}") from None
    # Connections inherit both: a reply leaves at once, and a client that vanishes is noticed.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    listening.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    return listening


class Server:
    def __init__(self, service: Service, listening: socket.socket, callbacks: Callbacks) -> None:
        self._service, self._listening, self._callbacks = service, listening, callbacks
        self._connections: set[Connection] = set()
        self._stopping, self._reload_is_due = asyncio.Event(), asyncio.Event()
        self._failure: Exception | None = None
        self._warn_once = cache(callbacks.warn)

    async def serve(self) -> Outcome:
        """Serve until a stop signal. SIGNALS may be blocked on entry, and are on return."""
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(self._on_loop_error)
        loop.add_signal_handler(signal.SIGHUP, self._reload_is_due.set)
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._stop, number)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
        limit = max(1, min(MAX_CONNECTIONS, os.sysconf("SC_OPEN_MAX") - SPARE_DESCRIPTORS))
        handlers = self._on_failure, self._on_lost_input
        connect = partial(Connection, self._service, self._connections, limit, *handlers)
        accepting = await loop.create_server(connect, sock=self._listening, backlog=1024)
        reloading = asyncio.create_task(self._reload_when_due())
        await self._stopping.wait()
        reloading.cancel()
        accepting.close()
        await self._wind_down()
        signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
        outcome = self._service.finish()
        if self._failure:
            raise self._failure
        return outcome

    def _stop(self, number: int) -> None:
        self._callbacks.stop_signal = self._callbacks.stop_signal or number
        self._stopping.set()

    def _on_failure(self, error: Exception) -> None:
        """Stop after a failure such as a full disk under -p. The model is still saved."""
        if isinstance(error, MemoryError):
            self._warn_once("dropped a connection for lack of memory")
            return
        self._failure = self._failure or error
        self._stopping.set()

    def _on_lost_input(self) -> None:
        if not self._service.config.testonly:
            self._warn_once(
                "a client left with a reset, as when it closes with replies unread, so its last "
                "lines may not have been learned; a client should read every reply"
            )

    def _on_loop_error(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self._warn_once(f"{context['message']}: {context.get('exception')}")

    async def _reload_when_due(self) -> None:
        while await self._reload_is_due.wait():
            self._reload_is_due.clear()  # a signal during the load calls for another
            try:
                self._service.swap(await asyncio.to_thread(self._service.reload))
                self._callbacks.notice(f"reloaded {self._service.config.initial_regressor}")
            except (VwliteError, MemoryError, OSError) as error:
                self._callbacks.warn(f"keeping the present model: {str(error) or 'out of memory'}")

    async def _wind_down(self) -> None:
        await self._until_quiet()  # the lines that are on their way are answered
        for connection in self._connections:
            connection.hang_up()
        await self._until_quiet()  # and their replies go out
        if stalled := sum(connection.has_unsent_replies for connection in self._connections):
            self._callbacks.warn(f"{plural(stalled, 'client')} did not read every reply")
        for connection in self._connections:
            connection.abort()

    async def _until_quiet(self) -> None:
        deadline = asyncio.get_running_loop().time() + GRACE_SECONDS
        while asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(QUIET_SECONDS)
            if not sum(connection.has_been_busy() for connection in self._connections):
                return
