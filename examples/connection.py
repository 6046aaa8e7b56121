"""A connection to a city for asyncio programs: sockets and futures around `ClientProtocol`."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidMessage, InvalidStatus

import sprawl_wire as sw
from sprawl_wire import rules

DEADLINE_S = 150
RESEND_EVERY_S = 3
BACK_OFF_S = (0.25, 0.5, 1, 2, 5, 10)
HANDSHAKE_S = 30

log = logging.getLogger(__name__)


class Connection:
    """Keep `run` going in a `TaskGroup`, and await any number of `ask` and `command` beside it.

    If `run` fails, the group then ends those waits at once, and not at their deadlines.

    Args:
        on_frame: gets each event once and in order, and every other frame that ends no request.
        read_token: gives the token for each new socket, for a city whose key changes when it
            restarts. None keeps the protocol's.
    """

    def __init__(
        self,
        url: str,
        protocol: sw.ClientProtocol,
        on_frame: Callable[[sw.ServerFrame], object] = lambda frame: None,
        read_token: Callable[[], str | None] = lambda: None,
    ) -> None:
        self._url, self._protocol = url, protocol
        self._on_frame, self._read_token = on_frame, read_token
        self._waiting: dict[sw.Ask | sw.Command, asyncio.Future[sw.Replied]] = {}
        self._may_send = asyncio.Event()
        self._failures = 0  # Sockets in a row that came to nothing, which sets the back-off.
        self._was_welcomed = False

    async def ask(self, query: sw.Query, deadline_s: float = DEADLINE_S) -> sw.Replied:
        """Wait for a query's reply. Raises `TimeoutError` at the deadline."""
        return await self._reply_to(self._protocol.ask(query), deadline_s)

    async def command(self, command: sw.Command, deadline_s: float = DEADLINE_S) -> sw.Replied:
        """Wait for a command's reply. After `TimeoutError` it may have been carried out or not."""
        if command in self._waiting:
            raise RuntimeError("this command is already awaited")
        self._protocol.command(command)
        return await self._reply_to(command, deadline_s)

    async def run(self) -> None:
        """Stay connected until cancelled.

        It raises what `on_frame` raises, and what another try can't fix: `WireError` for a wrong
        token, version or ledger, `WebSocketException` for a wrong URL, and `ConnectionError` if
        the city is never reached at all.
        """
        while True:
            opened = monotonic()
            if socket := await self._open():
                async with socket:
                    await self._talk(socket)
            if self._was_welcomed and monotonic() - opened > BACK_OFF_S[-1]:
                self._failures = 0
            pause = BACK_OFF_S[min(self._failures, len(BACK_OFF_S) - 1)]
            self._failures += 1
            if self._failures >= len(BACK_OFF_S) and not self._was_welcomed:
                raise ConnectionError("No city answers at that URL.")
            await asyncio.sleep(pause)

    async def _reply_to(self, request: sw.Ask | sw.Command, deadline_s: float) -> sw.Replied:
        self._waiting[request] = asyncio.get_running_loop().create_future()
        self._may_send.set()
        try:
            async with asyncio.timeout(deadline_s):
                return await self._waiting[request]
        finally:
            del self._waiting[request]
            self._protocol.forget(request)

    async def _open(self) -> ClientConnection | None:
        try:
            return await connect(
                self._url,
                proxy=None,  # The token goes to the city alone.
                max_size=sw.MAX_FRAME_BYTES,
                ping_timeout=2 * DEADLINE_S,  # A city answers no ping while it works on an ask.
                close_timeout=1,
            )
        except (OSError, InvalidMessage, InvalidStatus) as error:
            if isinstance(error, InvalidStatus) and error.response.status_code < 500:
                raise
            log.warning("Can't connect yet: %s", error)
            return None

    async def _talk(self, socket: ClientConnection) -> None:
        """Use one socket until it ends."""
        self._protocol.connected(self._read_token())
        self._may_send.set()
        # Sending has its own task, so that a full socket never stops us reading.
        tasks = [asyncio.create_task(job) for job in (self._send(socket), self._resend())]
        try:
            is_live = False
            while not self._protocol.closed:
                try:
                    async with asyncio.timeout(None if is_live else HANDSHAKE_S):
                        items = self._protocol.receive(await socket.recv())
                except (ConnectionClosed, TimeoutError):
                    log.warning("The connection was lost.")
                    return
                except sw.WireError as error:
                    if not is_live:
                        raise
                    log.warning("%s", error)
                    continue
                for item in items:
                    is_live = True
                    self._handle(item)
                self._may_send.set()
        finally:
            for task in tasks:
                task.cancel()

    async def _send(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            while await self._may_send.wait():
                self._may_send.clear()
                for text in self._protocol.outgoing():
                    await socket.send(text)

    async def _resend(self) -> None:
        while True:
            await asyncio.sleep(RESEND_EVERY_S)
            self._protocol.resend()
            self._may_send.set()

    def _handle(self, item: sw.Replied | sw.ServerFrame) -> None:
        if isinstance(item, sw.Welcome):
            self._was_welcomed = True
        else:  # A welcome alone is no progress: each socket may fail just after it.
            self._failures = 0
        if isinstance(item, sw.Refusal) and (command := self._command_refused_by(item)):
            item = sw.Replied(command, item)
        if not isinstance(item, sw.Replied):
            self._on_frame(item)
        elif (reply := self._waiting.get(item.request)) and not reply.done():
            reply.set_result(item)

    def _command_refused_by(self, refusal: sw.Refusal) -> sw.Command | None:
        """Before version 82 a refusal names no command, so it can be matched only to a lone one."""
        match [request for request in self._protocol.pending if not isinstance(request, sw.Ask)]:
            case [sw.ProbeEndpoint() | sw.AttachEndpoint() | sw.SelectModel() as command]:
                is_final = refusal.code is not sw.ErrorCode.E_HISTORY_UNPROVEN
                if is_final and rules.outcome_of(command, refusal, wire_v=self._protocol.wire_v):
                    return command
        return None
