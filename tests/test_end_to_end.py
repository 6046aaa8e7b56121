"""The three examples over real sockets on 127.0.0.1, with a stand-in provider. No city is used."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

import sprawl_wire as sw
import stand_in_provider
from examples.client import ask, carry_out
from rules_support import header, override
from sprawl_wire import rules
from support import HASH, ROOT, attach, select

TOKEN = "let me in"
ENVIRONMENT = os.environ | {"SPRAWL_TOKEN": TOKEN, "SECRET_HOUSE_KEY": stand_in_provider.SECRET}
TEAM = [header("X-Team", "blue")]


def example(name, *arguments):
    return [sys.executable, ROOT / "examples" / f"{name}.py", *arguments]


def run(*command):
    return subprocess.run(
        example(*command), env=ENVIRONMENT, capture_output=True, text=True, timeout=60
    )


@contextmanager
def worker(ledger):
    with subprocess.Popen(
        example("worker", ledger), env=ENVIRONMENT, stdout=subprocess.PIPE
    ) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.kill()


@contextmanager
def greeted(url, hello=None):
    with connect(url, proxy=None) as city:
        city.send(sw.encode(hello or sw.hello(TOKEN)))
        sw.check_handshake(sw.decode_server(city.recv(30)))
        yield city


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "ledger.jsonl"


@pytest.fixture
def provider():
    with stand_in_provider.provider() as server:
        yield server


@pytest.fixture
def url(ledger):
    with worker(ledger) as address:
        yield address


@pytest.fixture
def city(url):
    with greeted(url) as connection:
        yield connection


def house(provider, **tuning):
    return attach(
        base_url=provider.address,
        secret="secret:house/key",
        tuning=sw.EndpointTuning(**{"headers": TEAM} | tuning),
        idem=sw.new_idem(),
    )


def set_up(city, provider, **tuning):
    carry_out(city, house(provider, **tuning))
    carry_out(city, select(idem=sw.new_idem()))


def test_the_client_sets_up_an_endpoint(url, provider):
    provider.team = None
    assert run(
        "client", url, "house", provider.address, "secret:house/key"
    ).stdout.splitlines() == [
        "listed: window 4096 (upstream), ceiling the provider's default",
        "m: window unknown, ceiling the provider's default",
        "Attached house, and chose listed as main.",
    ]


def test_a_provider_that_demands_a_header_lists_its_models_to_the_probe(city, provider):
    def probed(**tuning):
        return carry_out(
            city, sw.ProbeEndpoint.model_validate(house(provider, **tuning).model_dump())
        )

    assert probed(headers=[]).failed.subject == "HTTP 401"
    assert probed().models == ("listed", "m")


def test_overrides_arrive_as_json_while_the_ledger_holds_text(city, provider, ledger):
    rows = [override("/temperature", "0.2"), override("/reasoning/effort", "high")]
    set_up(city, provider, overrides=rows)
    assert run("gateway", ledger, "hi").stdout == "data: 0\n"
    (body,) = provider.bodies
    assert (body["temperature"], body["reasoning"]) == (0.2, {"effort": "high"})
    assert '[["/temperature","0.2"],["/reasoning/effort","high"]]' in ledger.read_text()
    assert stand_in_provider.SECRET not in ledger.read_text()


def test_a_slow_stream_that_keeps_writing_outlives_the_deadline(city, provider, ledger):
    provider.pauses = [0.1] * 15
    set_up(city, provider, timeout_ms=1000)
    done = run("gateway", ledger, "hi")
    assert (done.returncode, done.stdout.count("data:")) == (0, 15)


def test_a_silent_stream_is_dropped_at_the_idle_bound(city, provider, ledger):
    provider.pauses = [0, 20]
    set_up(city, provider, stream_idle_timeout_ms=500)
    done = run("gateway", ledger, "hi")
    assert (done.stdout, done.stderr) == ("data: 0\n", "Dropped after 500 ms of silence.\n")


@pytest.mark.parametrize(
    ("first", "why"),
    [
        (sw.Hello(wire_v=sw.WIRE_V, schema_=HASH, token=TOKEN), "the schema hashes differ"),
        (sw.hello("wrong"), "E_AUTH_REQUIRED"),
        (sw.Ask(ask_id=1, query=sw.EndpointView()), "the first frame is Ask"),
    ],
)
def test_a_wrong_first_frame_is_told_why_and_shut_out(url, first, why):
    with connect(url, proxy=None) as city:
        city.send(sw.encode(first))
        with pytest.raises(sw.WireError, match=why):
            sw.check_handshake(sw.decode_server(city.recv(30)))
        with pytest.raises(ConnectionClosed):
            city.recv(30)


def test_binary_is_ignored_a_bad_frame_is_refused_and_the_connection_goes_on(city):
    city.send(sw.encode_bytes(sw.Ask(ask_id=7, query=sw.EndpointView())))
    city.send('{"ask":{"ask_id":"canary"}}')
    reply = city.recv(30)
    assert sw.decode_server(reply).code is sw.ErrorCode.E_WIRE_MISMATCH
    assert "canary" not in reply
    assert ask(city, 8, sw.EndpointView()) == sw.EndpointsAnswer()


def test_a_refused_command_reaches_neither_the_provider_nor_the_ledger(city, provider, ledger):
    with pytest.raises(SystemExit, match="secret:realm/name"):
        carry_out(city, house(provider, headers=[header("Authorization", "Bearer canary")]))
    assert (provider.probes, ledger.read_bytes()) == (0, b"")


def test_a_selection_is_refused_while_the_providers_figures_cannot_be_read(city, provider):
    carry_out(city, house(provider))
    provider.team = "another"
    with pytest.raises(SystemExit, match="HTTP 401"):
        carry_out(city, select(model="listed"))


def test_a_repeated_idem_is_answered_and_not_carried_out_again(url, city, provider, ledger):
    command = house(provider)
    with greeted(url) as onlooker:
        assert carry_out(city, command) == carry_out(city, command)
        assert sw.decode_server(onlooker.recv(30)).kind == "endpoint_attached"
    assert (provider.probes, ledger.read_text().count("\n")) == (1, 1)


def test_a_restarted_worker_answers_with_the_registered_rung(provider, ledger):
    with worker(ledger) as url, greeted(url) as city:
        carry_out(city, house(provider))
        carry_out(city, select(context_tokens=77))
    ledger.write_bytes(ledger.read_bytes().rstrip())
    rows = [sw.FiguresAsked(id="m", tag="main")]
    query = sw.ModelFigures(
        endpoint="house", base_url=provider.address, face="open_ai", models=rows
    )
    with worker(ledger) as url, greeted(url) as city:
        assert ask(city, 1, query).models[0].window == sw.WindowLine(tokens=77, from_="registered")
        assert carry_out(city, select()).window_from == "registered"
    assert rules.Book.replay(ledger.read_bytes()).head.seq == 2
