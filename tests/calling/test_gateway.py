import asyncio
import importlib
import json
import socket

import pytest

import sprawl_wire as sw
import stand_in_provider
from sprawl_wire import rules
from stand_in_provider import ANSWERS, SECRET, STREAMS, TEXT, Reply, event, streamed, whole
from tests.protocol.programs import run

CHAT, MESSAGES, RESPONSES = STREAMS.values()
ONCE = {"request_max_retries": 0}
PRICED = {"input_price": 2_000_000, "output_price": 10_000_000, "cache_read_price": 500_000}
COUNTS = "input_tokens=10, output_tokens=3, cache_read_tokens=4"


@pytest.mark.parametrize(
    ("dialect", "turns", "ceiling"),
    [
        ("open_ai", "messages", "max_tokens"),
        ("anthropic", "messages", "max_tokens"),
        ("open_ai_responses", "input", "max_output_tokens"),
    ],
)
def test_each_dialect_streams_whole_lines_and_ends_with_its_bill(
    store, provider, gateway, dialect, turns, ceiling
):
    done = gateway(store(PRICED, dialect=dialect))
    (body,) = provider.bodies
    assert (body[turns], body[ceiling]) == ([{"role": "user", "content": "hi"}], 20)
    assert (done.status, done.errors) == (0, [])
    assert sum(TEXT in line for line in done.lines) == 1
    assert COUNTS in done.lines[-1]
    assert done.lines[-1].endswith(f"cost {6 * 2 + 3 * 10 + 4 // 2} micro-dollars")


def test_the_command_line(store, provider):
    ledger = store(tuning=ONCE)
    with ledger.open("a") as file:
        file.write('{"v":2,"half a line')
    provider.pages = [whole({}, 404)]
    done = run("gateway", ledger, "hi", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("cost unpriced\n")
    refused = run("gateway", ledger, "hi", SECRET_HOUSE_KEY="wrong")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith("Gave up: E_PROVIDER: HTTP 401.")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_stream_reads_alike_however_it_is_cut_into_pieces(store, provider, gateway, line_end):
    expected = gateway(store()).lines
    data = b"\xef\xbb\xbf" + b"".join(map(event, CHAT)).replace(b"\n", line_end)
    provider.replies = [streamed(*(p for byte in data for p in (bytes([byte]), 0.0005)))]
    assert gateway(store()).lines == expected


@pytest.mark.parametrize(
    ("dialect", "pieces", "saying"),
    [
        ("open_ai", [CHAT[0], b'data: {"canary'], "a broken stream"),
        ("open_ai", [CHAT[0], {"error": "canary: overloaded"}, "[DONE]"], "an error inside"),
        ("anthropic", MESSAGES[:-1], "a broken stream"),
        ("open_ai_responses", [*RESPONSES[:2], {"type": "response.failed"}], "an error inside"),
    ],
)
def test_nothing_is_sent_again_once_part_of_an_answer_is_relayed(
    store, provider, gateway, dialect, pieces, saying
):
    provider.replies = [streamed(*pieces)]
    done = gateway(store(dialect=dialect))
    (error,) = done.errors
    assert (done.status, len(provider.posts)) == (1, 1)
    assert saying in error
    assert sum(TEXT in line for line in done.lines) == 1


@pytest.mark.parametrize(
    "reply",
    [
        streamed(b": canary\n\n", b'event: error\ndata: {"message":"canary: overloaded"}\n\n'),
        streamed(b'data: {"choices":[{"delta":{"content":"canary'),
        streamed({"type": "ping"}, b"data:\n\n", {"error": "canary: overloaded"}),
        whole(b'{"error":{"code":503,\n\n"message":"canary"}}\n\n'),
    ],
    ids=["an error first", "half an event", "an error after a ping", "an error as JSON"],
)
def test_a_failure_before_that_is_retried_and_leaves_no_trace(store, provider, gateway, reply):
    expected, provider.replies = gateway(store()).lines, [reply]
    done = gateway(store())
    assert (done.status, done.lines, len(done.errors)) == (0, expected, 1)


def test_white_space_before_a_stream_and_half_an_event_after_it(store, provider, gateway):
    provider.replies = [streamed(b"  ", *CHAT[:-1], b'data: {"error":"canary')]
    done = gateway(store())
    assert (done.status, sum(TEXT in line for line in done.lines)) == (0, 1)


def test_a_whole_answer_is_relayed_though_a_stream_was_asked_for(store, provider, gateway):
    provider.replies = [whole(ANSWERS["/v1/chat/completions"])]
    answer, bill = gateway(store()).lines
    assert json.loads(answer) == ANSWERS["/v1/chat/completions"]
    assert COUNTS in bill


def test_a_silence_after_the_model_has_finished_does_not_spoil_its_answer(store, provider, gateway):
    provider.replies = [streamed(*CHAT[:-1], 30)]
    done = gateway(store(tuning={"stream_idle_timeout_ms": 300}))
    assert (done.status, done.errors) == (0, [])
    assert COUNTS in done.lines[-1]


@pytest.mark.parametrize(
    ("pieces", "last_line"),
    [
        (CHAT[:-1], COUNTS),
        ([*CHAT, 30], COUNTS),
        ([json.dumps(CHAT[2], indent=1).replace("\n", "\ndata:"), b"data:[DONE]"], COUNTS),
        (["null", "[" * 5000, {"type": {}, "choices": [7], "usage": 7}, "[DONE]"], "no usage"),
    ],
    ids=["no [DONE]", "left open", "data on several lines", "odd events"],
)
def test_where_an_answer_ends(store, provider, gateway, pieces, last_line):
    provider.replies = [streamed(*pieces)]
    done = gateway(store(tuning=ONCE))
    assert done.status == 0
    assert last_line in done.lines[-1]


@pytest.mark.parametrize(
    ("reply", "saying"),
    [
        (whole(b"<img src=data:canary>\n\n"), "no answer in this dialect"),
        (whole({"error": "canary"}, 400), "HTTP 400"),
        (whole(b"{", 401, [("content-length", "9")]), "HTTP 401"),
        (whole(b'data: {"error":{"code":402}}\n', 200, [("content-length", "99")]), "Add credit"),
        (Reply(307, headers=(("location", "/v1/messages"),)), "HTTP 307"),
        (whole({}, 429, [("retry-after", "86400")]), "HTTP 429"),
        (streamed(b"x" * 3000), "over 2000 bytes"),
    ],
)
def test_what_is_not_sent_again(store, provider, gateway, plumbing, monkeypatch, reply, saying):
    monkeypatch.setattr(plumbing, "MAX_BODY_BYTES", 2000)
    provider.replies = [reply]
    done = gateway(store())
    (error,) = done.errors
    assert (done.status, len(provider.posts)) == (1, 1)
    assert saying in error


def test_by_default_three_sends_that_may_have_been_billed_are_the_most(store, provider, gateway):
    provider.replies = [streamed()] * 4
    done = gateway(store())
    assert [line.split()[0] for line in done.errors] == ["Retrying", "Retrying", "Gave"]
    assert len(provider.posts) == 3


def test_a_provider_that_is_not_listening(store, gateway):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        done = gateway(store(base_url=url, tuning=ONCE))
    assert "a failed connection" in done.errors[0]


@pytest.mark.parametrize("header", [["Content-Length", "5"], ["transfer-encoding", "canary"]])
def test_a_header_that_0_1_0_stored_and_http_cannot_carry(store, gateway, plumbing, header):
    ledger = store(tuning={"extra_headers": [header]})
    done = gateway(ledger)
    (error,) = done.errors
    assert done.status == 1
    assert "HTTP can't carry" in error
    endpoint = rules.Book.replay(ledger.read_bytes()).endpoint("house")
    assert plumbing.probe(endpoint).code == "E_CONFIG_INVALID"


def test_a_local_provider_with_a_certificate_of_its_own(store, gateway, monkeypatch, tmp_path):
    with stand_in_provider.provider(tmp_path / "ca.pem") as provider:
        provider.team = None
        ledger = store(base_url=f"https://{provider.address}/v1", tuning=ONCE)
        assert gateway(ledger).status == 1
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert gateway(ledger).status == 0


def test_an_account_with_no_secret_is_skipped_and_the_one_that_answered_is_held(
    store, provider, plumbing, monkeypatch
):
    monkeypatch.setenv("SECRET_B_KEY", "wrong")
    accounts = [{"id": name, "reference": f"secret:{name}/key"} for name in ("a", "b", "house")]
    call = rules.Book.replay(store(tuning={"accounts": accounts}).read_bytes()).call("main")

    async def call_twice():
        async with plumbing.client_for(call.endpoint) as http:
            gateway = importlib.import_module("gateway").Gateway(call.endpoint, http)
            for _ in range(2):
                await gateway.stream(call.body({}, stream=True), lambda _: None)

    asyncio.run(call_twice())
    keys = [request.headers["authorization"] for request in provider.posts]
    assert keys == ["Bearer wrong", f"Bearer {SECRET}", f"Bearer {SECRET}"]


def test_a_cookie_set_for_one_account_is_not_sent_with_the_next(store, provider, gateway):
    provider.replies = [whole({}, 401, [("set-cookie", "session=a")])]
    accounts = [{"id": "a"}, {"id": "b", "reference": "secret:house/key"}]
    assert gateway(store(tuning={"accounts": accounts})).status == 0
    assert [request.headers["cookie"] for request in provider.posts] == [None, None]


def test_a_proxy_setting_that_cannot_be_used_is_named(store, gateway, provider, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"ftp://{provider.address}")
    with pytest.raises(sw.WireError, match="proxy"):
        gateway(store(tuning={"proxying": "always"}))
