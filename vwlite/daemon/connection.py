"""One client, which is answered in short turns so that it delays no other.

It is read only while it keeps up with its replies, which bounds its memory.
"""

import asyncio
from collections.abc import Callable, Iterator
from typing import cast

from vwlite.daemon.service import Service

MAX_REQUEST_BYTES = 4 << 20
MAX_UNREAD_REPLY_BYTES = 4 << 20
_KEPT_BYTES = 256  # of a line that is skipped; the blank one that ends an event may begin there
_TOO_LONG = f"the line is longer than the limit of {MAX_REQUEST_BYTES >> 20} MiB"


class Connection(asyncio.Protocol):
    def __init__(
        self,
        service: Service,
        peers: set["Connection"],
        max_peers: int,
        on_failure: Callable[[Exception], None],
        on_lost_input: Callable[[], None],
    ) -> None:
        self._service, self._on_failure, self._on_lost_input = service, on_failure, on_lost_input
        self._peers, self._max_peers = peers, max_peers
        self._unanswered = bytearray()
        self._turns: Iterator[tuple[bytearray, bool]] | None = None  # of lines already taken
        self._in_long_line = False  # which has had its reply, and is being skipped
        self._input_ended = self._replies_are_backed_up = self._has_hung_up = False
        self._has_input, self._has_sent = True, False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(MAX_UNREAD_REPLY_BYTES)
        if len(self._peers) < self._max_peers:
            self._peers.add(self)
        else:
            self._transport.write(self._service.error_reply("too many connections"))
            self._transport.close()

    def connection_lost(self, error: Exception | None) -> None:
        self._peers.discard(self)
        may_have_more = self._has_work or (self._has_sent and not self._input_ended)
        if error and may_have_more and not self._has_hung_up:
            self._on_lost_input()

    def data_received(self, data: bytes) -> None:
        self._has_input = self._has_sent = True
        if self._has_hung_up:
            return
        self._unanswered += data
        if self._in_long_line:
            self._skip_long_line()
        self._take_turn()

    def _skip_long_line(self) -> None:
        cut = self._service.first_cut(self._unanswered)
        self._in_long_line = not cut
        del self._unanswered[: cut or -_KEPT_BYTES]

    def eof_received(self) -> bool:
        self._input_ended = True
        if self._in_long_line:
            self._unanswered.clear()
        if self._unanswered:
            self._unanswered += b"\n\n"  # which ends a line, and an example of several
        self._take_turn()
        return True  # the client may still be reading

    def pause_writing(self) -> None:
        self._replies_are_backed_up = True

    def resume_writing(self) -> None:
        self._replies_are_backed_up = False
        asyncio.get_running_loop().call_soon(self._take_turn)

    def _take_turn(self) -> None:
        transport = self._transport
        if transport.is_closing():
            return
        try:
            replies = self._next_replies()
        except Exception as error:
            transport.abort()
            self._on_failure(error)
            return
        if replies:
            transport.write(replies)
        if self._replies_are_backed_up:
            transport.pause_reading()
        elif self._has_work:
            transport.pause_reading()
            asyncio.get_running_loop().call_soon(self._take_turn)
        elif self._input_ended:
            transport.close()
        else:
            transport.resume_reading()

    def _next_replies(self) -> bytes | bytearray:
        text = self._unanswered
        if self._turns is None:
            # No line but the first can be too long, since more is read only when no other is left.
            is_long = len(text) > MAX_REQUEST_BYTES
            if is_long and not 0 < self._service.first_cut(text) <= MAX_REQUEST_BYTES + 1:
                self._skip_long_line()
                return self._service.error_reply(_TOO_LONG)
            if not self._has_work:
                return b""
            self._turns = self._service.answer(text)
        replies, has_more = next(self._turns)
        if not has_more:
            self._turns = None
        return replies

    @property
    def _has_work(self) -> bool:
        return self._turns is not None or self._service.first_cut(self._unanswered) > 0

    def has_been_busy(self) -> bool:
        """Return whether the client has been active since the last call."""
        had_input, self._has_input = self._has_input, False
        return had_input or self._has_work or self.has_unsent_replies

    @property
    def has_unsent_replies(self) -> bool:
        return self._transport.get_write_buffer_size() > 0

    def hang_up(self) -> None:
        """Stop answering, but read on: closing with unread input would discard the replies."""
        self._has_hung_up = self._has_input = True
        self._unanswered.clear()
        self._turns = None
        self._transport.resume_reading()
        try:
            self._transport.write_eof()
        except OSError:  # the client has just gone
            self.abort()

    def abort(self) -> None:
        self._transport.abort()
