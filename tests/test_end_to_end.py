"""The example client against the example worker, over real sockets. No city is used."""

import asyncio
import random
from contextlib import ExitStack, asynccontextmanager, suppress
from urllib.parse import urlsplit

import pytest
from websockets.asyncio.server import serve

import sprawl_wire as sw
from examples import connection
from sprawl_wire import rules
from support import attach, refusal, select
from tests.protocol.programs import PATIENCE_S, TOKEN, house, open_provider, probe, run, worker


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "ledger.jsonl"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "BACK_OFF_S", (0.01,) * 200)
    monkeypatch.setattr(connection, "RESEND_EVERY_S", 0.2)


def url_of(server):
    return f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}"


@asynccontextmanager
async def running(url, protocol, **options):
    city = connection.Connection(url, protocol, **options)
    async with asyncio.timeout(PATIENCE_S), asyncio.TaskGroup() as tasks:
        task = tasks.create_task(city.run())
        yield city
        task.cancel()


class CuttingRelay:
    """Passes bytes to the worker and back, and cuts each socket after a random number of them."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.worker_url = None
        self.cuts = 0

    async def relay(self, from_client, to_client):
        writers = [to_client]

        async def copy(reader, writer, allowance):
            with suppress(OSError):
                while allowance and (data := await reader.read(allowance)):
                    writer.write(data)
                    allowance -= len(data)
            self.cuts += not allowance
            for each in writers:
                each.close()

        try:
            if self.worker_url:
                port = urlsplit(self.worker_url).port
                from_worker, to_worker = await asyncio.open_connection("127.0.0.1", port)
                writers.append(to_worker)
                await asyncio.gather(
                    copy(from_client, to_worker, self.random.randint(1, 12_000)),
                    copy(from_worker, to_client, self.random.randint(1, 6_000)),
                )
        except OSError:  # The worker has just been killed.
            pass
        finally:
            for each in writers:
                each.close()


def test_the_client_sets_up_an_endpoint_or_says_why_not(ledger):
    with open_provider() as provider, worker(ledger) as process:
        arguments = "client", process.url, "house", provider.address, "secret:house/key"
        done, shut_out = run(*arguments), run(*arguments, SPRAWL_TOKEN="wrong")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "listed: window 4096 (upstream), ceiling the provider's default",
        "m: window unknown, ceiling the provider's default",
        "Attached house, and chose listed as main.",
    ]
    assert (shut_out.returncode, shut_out.stderr.split(":")[0]) == (1, "E_CONFIG_INVALID")


@pytest.mark.usefixtures("impatient")
def test_nothing_is_lost_or_doubled_through_cut_sockets_and_a_killed_worker(ledger):
    relay, book, events = CuttingRelay(seed=1), rules.Book(), []

    def follow(frame):
        if isinstance(frame, sw.EventRecord):
            book.apply(frame)
            events.append(frame)

    async def crash_and_restart(processes):
        while len(events) < 6:
            await asyncio.sleep(0.005)
        relay.worker_url = None
        processes.close()
        relay.worker_url = (await asyncio.to_thread(processes.enter_context, worker(ledger))).url

    async def session(processes):
        server = await asyncio.start_server(relay.relay, "127.0.0.1", 0)
        protocol = sw.ClientProtocol(TOKEN, next_seq=0)
        async with server, running(url_of(server), protocol, on_frame=follow) as city:
            await city.command(house(provider.address))
            return await asyncio.gather(
                asyncio.gather(*map(city.command, commands)),
                asyncio.gather(*map(city.ask, queries)),
                crash_and_restart(processes),
            )

    with open_provider() as provider, ExitStack() as processes:
        relay.worker_url = processes.enter_context(worker(ledger)).url
        commands = [
            command
            for n in range(6)
            for command in (
                probe(provider.address),
                house(provider.address, name=f"house-{n}"),
                select(context_tokens=1000 + n, idem=sw.new_idem()),
                select(model="absent", idem=sw.new_idem()),
            )
        ]
        queries = [sw.HistoryRange(from_=0, to=n, limit=1) for n in range(50)]
        replies, answers, _ = asyncio.run(session(processes))

    stored = list(rules.read_ledger(ledger.read_bytes()))
    replayed = rules.Book.replay(ledger.read_bytes())
    assert (events, len(stored)) == (stored, 19)
    assert (book.head_hash, book.view()) == (replayed.head_hash, replayed.view())
    event_of = {event.idem: event for event in stored}
    for command, reply in zip(commands, replies, strict=True):
        if getattr(command, "model", None) == "absent":
            assert reply.outcome.request == command.idem
        else:
            assert reply.outcome == event_of[command.idem]
    assert [answer.outcome.to for answer in answers] == list(range(50))
    assert relay.cuts >= 5


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("wire_v", [81, 83])
def test_it_greets_another_version_and_a_request_ends_by_refusal_or_deadline(wire_v):
    busy = refusal(request=attach().idem if wire_v >= 82 else None)

    async def refuse_commands_and_ignore_asks(socket):
        server = sw.ServerProtocol(TOKEN, wire_v)
        async for message in socket:
            match server.receive(message):
                case sw.Hello():
                    server.welcome()
                case sw.AttachEndpoint():
                    server.send(busy)
            for text in server.outgoing():
                await socket.send(text)

    async def session():
        protocol = sw.ClientProtocol("the key before a restart")
        async with (
            serve(refuse_commands_and_ignore_asks, "127.0.0.1", 0) as server,
            running(url_of(server), protocol, read_token=lambda: TOKEN) as city,
        ):
            assert (await city.command(attach())).outcome == busy
            with pytest.raises(TimeoutError):
                await city.ask(sw.EndpointView(), deadline_s=0.05)
        assert (protocol.wire_v, protocol.pending) == (wire_v, ())

    asyncio.run(session())
