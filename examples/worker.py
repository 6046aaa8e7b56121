"""A stand-in for a city: it answers a client as a city would, and keeps a ledger.

Usage: SPRAWL_TOKEN=... python examples/worker.py LEDGER [PORT]

It listens on 127.0.0.1 and prints its URL. Secrets are redeemed as in provider.py.
"""

import asyncio
import os
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

from city import City, not_served
from ledger_file import LedgerFile
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

import sprawl_wire as sw

HELLO_WITHIN_S = 5
BYTES_BEFORE_HELLO = 1024 * 1024


class GuardedSocket(ServerConnection):
    """Drops a peer that takes too long, or sends too much, before `trust` is called.

    `ServerProtocol` sees only whole messages, which is too late to save their memory.
    """

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._deadline = self.loop.call_later(HELLO_WITHIN_S, self.transport.abort)
        self._untrusted_bytes = 0

    def data_received(self, data: bytes) -> None:
        if not self._deadline.cancelled():
            self._untrusted_bytes += len(data)
        if self._untrusted_bytes > BYTES_BEFORE_HELLO:
            self.transport.abort()
        else:
            super().data_received(data)

    def trust(self) -> None:
        self._deadline.cancel()


class Peer:
    """One client's socket."""

    def __init__(self, socket: ServerConnection, city: City, token: str) -> None:
        assert isinstance(socket, GuardedSocket)
        self._socket, self._city = socket, city
        self._protocol = sw.ServerProtocol(token)
        self._sending_events: asyncio.Task[None] | None = None

    async def serve(self) -> None:
        try:
            with suppress(ConnectionClosed):
                while not self._protocol.closed:
                    self._take(self._protocol.receive(await self._socket.recv()))
                    await self._flush()
        finally:
            if self._sending_events:
                self._sending_events.cancel()

    def _take(self, frame: sw.ClientFrame | None) -> None:
        match frame:
            case None:
                pass
            case sw.Hello():
                self._welcome()
            case sw.Ask():
                self._protocol.send(self._city.answer(frame))
            case sw.OtherClientFrame():
                self._protocol.send(not_served().refusal)
            case _:
                self._city.obey(frame, self._refuse)

    def _welcome(self) -> None:
        self._socket.trust()
        book = self._city.book
        last_seq = book.next_seq - 1 if book.next_seq else None
        self._protocol.welcome(resume_from=last_seq, epoch=book.epoch)
        self._sending_events = asyncio.create_task(self._send_events(book.next_seq))

    async def _send_events(self, first_seq: int) -> None:
        """Send each from the ledger, so that a slow client needs no queue and misses none."""
        with suppress(ConnectionClosed):
            for seq in count(first_seq):
                self._protocol.send(await self._city.record(seq))
                await self._flush()

    def _refuse(self, refusal: sw.Refusal) -> None:
        """Send without waiting, since no command should hang on its client's socket."""
        self._protocol.send(refusal)
        for text in self._protocol.outgoing():
            broadcast([self._socket], text)

    async def _flush(self) -> None:
        for text in self._protocol.outgoing():
            await self._socket.send(text)


async def main(token: str, path: str, port: str = "0") -> None:
    city = City(LedgerFile(Path(path)))
    async with serve(
        lambda socket: Peer(socket, city, token).serve(),
        "127.0.0.1",
        int(port),
        create_connection=GuardedSocket,
        max_size=sw.MAX_FRAME_BYTES,
        compression=None,  # Or a few bytes from a stranger could unpack to a whole `max_size`.
        ping_interval=None,  # A city sends no pings.
    ) as server:
        print(f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not os.environ.get("SPRAWL_TOKEN"):
        sys.exit(__doc__)
    try:
        asyncio.run(main(os.environ["SPRAWL_TOKEN"], *sys.argv[1:]))
    except KeyboardInterrupt:
        os._exit(0)  # The ledger is on disk, and a usual exit would wait for every probe.
    except (ValueError, OverflowError, OSError) as error:
        sys.exit(str(error))
