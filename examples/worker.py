"""An accounting worker: it answers a client as a city would, and keeps a ledger.

Usage: SPRAWL_TOKEN=... python examples/worker.py LEDGER [PORT]

It listens on 127.0.0.1 and prints its URL. Secrets are redeemed as in gateway.py.
"""

import asyncio
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from weakref import WeakSet

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

import sprawl_wire as sw
from gateway import probe
from sprawl_wire import rules


class Worker:
    def __init__(self, ledger: BinaryIO, token: str) -> None:
        self.ledger, self.token = ledger, token
        ledger.seek(0)
        self.book = rules.Book.replay(ledger)
        if self.book.head is not None:
            ledger.seek(-1, os.SEEK_END)
            if ledger.read() != b"\n":  # An editor may have dropped it.
                ledger.write(b"\n")
        self.greeted: WeakSet[ServerConnection] = WeakSet()
        self.outcomes: dict[str, sw.EventRecord | sw.Refusal] = {}  # By idem, until a restart.
        self.one_command_at_a_time = asyncio.Lock()

    async def serve(self, client: ServerConnection) -> None:
        """As a city does, this ignores binary messages, and goes on after a bad frame."""
        with suppress(ConnectionClosed):
            async for message in client:
                if isinstance(message, bytes):
                    continue
                try:
                    reply = sw.encode(await self.reply_to(client, sw.decode_client(message)))
                except sw.WireError as error:
                    reply = sw.encode(error.refusal)
                await client.send(reply)
                if client not in self.greeted:
                    return

    async def reply_to(self, client: ServerConnection, frame: sw.ClientFrame) -> sw.ServerFrame:
        if client not in self.greeted:
            welcome = sw.welcome(frame, token=self.token)
            self.greeted.add(client)
            return welcome
        if isinstance(frame, sw.Ask):
            return self.answer(frame)
        if isinstance(frame, sw.ProbeEndpoint | sw.AttachEndpoint | sw.SelectModel):
            return await self.obey(client, frame)
        error = sw.WireError(
            sw.ErrorCode.E_INVALID_ARGS, "serve", "", "this only sets up endpoints"
        )
        return error.refusal_for(frame)

    def answer(self, ask: sw.Ask) -> sw.Answered:
        outcome: sw.Answer
        match ask.query:
            case sw.ModelFigures():
                outcome = rules.answer_model_figures(ask.query, self.book)
            case sw.EndpointView():
                outcome = self.book.view()
            case sw.Rounds():
                outcome = sw.Unavailable(query="Rounds")
            case sw.OtherQuery(tag=tag):
                outcome = sw.Unavailable(query=tag)
        head = self.book.head
        return sw.Answered(ask_id=ask.ask_id, as_of=head.seq if head else 0, outcome=outcome)

    async def obey(self, client: ServerConnection, command: sw.TypedCommand) -> sw.ServerFrame:
        async with self.one_command_at_a_time:
            if command.idem not in self.outcomes:
                try:
                    event = self.outcomes[command.idem] = self.record(*await self.decide(command))
                    broadcast(set(self.greeted) - {client}, sw.encode(event))
                except sw.WireError as error:
                    self.outcomes[command.idem] = error.refusal_for(command)
        return self.outcomes[command.idem]

    async def decide(self, command: sw.TypedCommand) -> tuple[sw.EventKind, sw.Payload]:
        if isinstance(command, sw.SelectModel):
            listed = await self.listed_row(command.endpoint, command.model)
            return sw.EventKind.MODEL_SELECTED, rules.selected_payload(command, self.book, listed)
        endpoint = rules.settle(command, self.book)
        found = await probe(endpoint)
        if isinstance(command, sw.ProbeEndpoint):
            return sw.EventKind.ENDPOINT_PROBED, rules.probed_payload(endpoint, found)
        served = [row.id for row in found] if isinstance(found, list) else None
        return sw.EventKind.ENDPOINT_ATTACHED, rules.attached_payload(command, served, self.book)

    async def listed_row(self, name: str, model: str) -> sw.FiguresAsked | None:
        if (stored := self.book.attached(name)) is None:
            return None
        found = await probe(self.book.endpoint(name))
        if isinstance(found, list):
            return next((row.asked() for row in found if row.id == model), None)
        if stored.probed:  # It has a list, so going on would drop that list's figures.
            raise sw.WireError(found.code, "read the list of models", "/endpoint", found.subject)
        return None

    def record(self, kind: sw.EventKind, payload: sw.Payload) -> sw.EventRecord:
        event = rules.next_event(self.book.head, kind, payload, t=time.time_ns() // 1_000_000)
        # On disk first, so that nobody is told of what a crash could lose.
        self.ledger.write(event.model_dump_json().encode() + b"\n")
        self.ledger.flush()
        os.fsync(self.ledger.fileno())
        self.book.apply(event)
        return event


async def main(token: str, path: str, port: str = "0") -> None:
    with Path(path).open("a+b") as ledger:
        worker = Worker(ledger, token)
        async with serve(
            worker.serve, "127.0.0.1", int(port), max_size=sw.MAX_FRAME_BYTES
        ) as server:
            print(f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}", flush=True)
            await server.serve_forever()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not os.environ.get("SPRAWL_TOKEN"):
        sys.exit(__doc__)
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main(os.environ["SPRAWL_TOKEN"], *sys.argv[1:]))
    except (sw.WireError, OSError) as error:
        sys.exit(str(error))
