"""Each field of a tuning is attached through the worker, and its effect is seen at a provider."""

import re
from itertools import count

import pytest
from websockets.sync.client import connect

import sprawl_wire as sw
import stand_in_provider
from rules_support import header, override
from stand_in_provider import SECRET, STREAMS, streamed, whole
from support import attach, select
from tests.protocol.programs import PATIENCE_S, TOKEN, worker

CHAT = STREAMS["/v1/chat/completions"]
BUSY = whole({}, 503)
ACCOUNTS = [{"id": "a", "reference": "secret:house/key"}, {"id": "b", "reference": "secret:b/key"}]


class City:
    """One worker for all these tests. Each attaches under a new name, so that nothing is kept."""

    def __init__(self, ledger, url):
        self.ledger, self.url, self.names = ledger, url, map("house-{}".format, count())

    def send(self, frame):
        with connect(self.url, proxy=None) as socket:
            for each in (sw.hello(TOKEN), frame):
                socket.send(sw.encode(each))
                reply = sw.decode_server(socket.recv(PATIENCE_S))
                assert not isinstance(reply, sw.Refusal), reply
        return reply

    def set_up(self, provider, **tuning):
        name, secret = next(self.names), None if "accounts" in tuning else "secret:house/key"
        endpoint = {"name": name, "base_url": provider.address, "secret": secret, "named": ["m"]}
        self.send(attach(**endpoint, tuning=sw.EndpointTuning(**tuning), idem=sw.new_idem()))
        self.send(select(endpoint=name, max_output_tokens=20, idem=sw.new_idem()))
        return self.ledger


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    ledger = tmp_path_factory.mktemp("city") / "ledger.jsonl"
    with worker(ledger) as process:
        yield City(ledger, process.url)


@pytest.fixture(autouse=True)
def _second_key(monkeypatch, provider):
    monkeypatch.setenv("SECRET_B_KEY", "b's key")
    provider.keys.add("b's key")


def keys_sent(provider):
    return [request.headers["authorization"].removeprefix("Bearer ") for request in provider.posts]


def test_every_field_has_a_test_here():
    assert [
        name for name in sw.EndpointTuning.model_fields if f"test_{name}" not in globals()
    ] == []


def test_accounts(city, provider, gateway):
    provider.replies = [whole({"error": {"code": "insufficient_quota"}}, 429)]
    done = gateway(city.set_up(provider, accounts=ACCOUNTS))
    assert (done.status, done.errors) == (0, ["Retrying as account b in 0 ms: HTTP 429."])
    assert keys_sent(provider) == [SECRET, "b's key"]


def test_account_retries(city, provider, gateway):
    provider.replies = [BUSY, BUSY]
    assert gateway(city.set_up(provider, accounts=ACCOUNTS, account_retries="one")).status == 0
    assert keys_sent(provider) == [SECRET, SECRET, "b's key"]


def test_label(city, provider):
    city.set_up(provider, label=" The House ")
    view = city.send(sw.Ask(ask_id=1, query=sw.EndpointView())).outcome
    assert "The House" in [endpoint.label for endpoint in view.endpoints]


def test_timeout_ms(city, provider, gateway):
    provider.replies = [streamed(*CHAT)._replace(delay=30), streamed(CHAT[0], 1.2, *CHAT[1:])]
    done = gateway(city.set_up(provider, timeout_ms=1000, stream_idle_timeout_ms=60_000))
    # The first answer never began. The second began in time, so it may take longer.
    (retry,) = done.errors
    assert re.fullmatch(r"Retrying in \d+ ms: a late or incomplete answer\.", retry)
    assert (done.status, len(provider.posts)) == (0, 2)


def test_stream_idle_timeout_ms(city, provider, gateway):
    provider.replies = [streamed(CHAT[0], 30, *CHAT[1:])]
    done = gateway(city.set_up(provider, stream_idle_timeout_ms=500, request_max_retries=0))
    assert done.status == 1
    assert "a silent stream" in done.errors[0]


def test_request_max_retries(city, provider, gateway):
    provider.replies = [BUSY] * 3
    done = gateway(city.set_up(provider, request_max_retries=1))
    assert (done.status, len(provider.posts)) == (1, 2)
    assert [line.split()[0] for line in done.errors] == ["Retrying", "Gave"]


def test_headers(city, provider, gateway):
    provider.team = "blue"
    rows = [header("X-Team", "blue"), header("X-A", "é"), header("x-a", "secret:house/key")]
    assert gateway(city.set_up(provider, headers=rows)).status == 0
    for request in (provider.gets[0], provider.posts[0]):
        assert request.headers.get_all("x-a") == ["é".encode().decode("latin-1"), SECRET]


def test_overrides(city, provider, gateway):
    rows = [override("/temperature", "0.2"), override("/reasoning/effort", "high")]
    gateway(city.set_up(provider, overrides=rows))
    (body,) = provider.bodies
    assert (body["temperature"], body["reasoning"]) == (0.2, {"effort": "high"})


def test_generation(city, provider, gateway):
    row = {"model": "m", "settings": {"temperature": "0", "top_k": "40"}, "output_tokens": 3}
    gateway(city.set_up(provider, generation=[row]))
    (body,) = provider.bodies
    assert (body["temperature"], body["top_k"], body["max_tokens"]) == (0, 40, 3)


def test_proxying(city, provider, gateway, monkeypatch):
    with stand_in_provider.provider() as proxy:
        proxy.team = None
        monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.address}")
        for proxying in ("except_local", "never"):
            assert gateway(city.set_up(provider, proxying=proxying)).status == 0
        assert (len(provider.posts), len(proxy.posts)) == (2, 0)
        assert gateway(city.set_up(provider, proxying="always")).status == 0
    assert len(provider.posts) == 2
    assert proxy.posts[0].target == f"http://{provider.address}/v1/chat/completions"


def test_max_in_flight(city, provider, gateway):
    provider.replies = [streamed(*CHAT)._replace(delay=0.4)] * 4
    done = gateway(city.set_up(provider, max_in_flight=2), *"abcd")
    assert (done.status, provider.most_delayed) == (0, 2)
    assert {line[:3] for line in done.lines if "Usage" in line} == {"[1]", "[2]", "[3]", "[4]"}
