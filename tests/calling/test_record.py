"""examples/gateway.py --record, against the provider's own count."""

import asyncio
import importlib
import json
import socket

import pytest

from sprawl_wire import cli, rules
from stand_in_provider import STREAMS, Reply, streamed, whole
from tests.protocol.programs import run

TEXT, STOP, *_ = CHAT = STREAMS["/v1/chat/completions"]
PRICED = {"input_price": 2_000_000, "output_price": 10_000_000}
ACCOUNTS = [{"id": name, "reference": f"secret:{name}/key"} for name in ("broke", "house")]


def answer(prompt_tokens, completion_tokens, pause):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return streamed(TEXT, pause, STOP, {"usage": usage}, "[DONE]")._replace(delay=0.2)


def kinds_in(path):
    return [record.kind for record in rules.read_ledger(path.read_bytes())]


def test_spend_equals_the_providers_own_count(store, provider, tmp_path, capsys):
    ledger, calls = (
        store(PRICED, auth=None, tuning={"accounts": ACCOUNTS}),
        tmp_path / "calls.jsonl",
    )
    billed = [(100, 7), (2000, 50), (31, 900), (5, 5)]
    # The first to begin is the last to end, so the calls overlap.
    provider.replies = [whole({"error": "canary"}, 402, delay=1)] * 4
    provider.replies += [answer(*tokens, 0.3 - 0.1 * n) for n, tokens in enumerate(billed[:3])]
    provider.replies += [streamed(TEXT)]
    done = run("gateway", ledger, *"abcd", "--record", calls, SECRET_BROKE_KEY="empty")
    assert (done.returncode, done.stderr.count("HTTP 402"), provider.most_delayed) == (1, 4, 4)
    assert done.stderr.count("after part of the answer") == 1
    provider.replies = [answer(*billed[3], 0)]
    assert run("gateway", "--record", calls, ledger, "e").returncode == 0

    assert (
        cli.main(["spend", str(calls), "--by", "endpoint,account,model", "--format", "json"]) == 0
    )
    (row,) = json.loads(capsys.readouterr().out)
    prompts, outputs = map(sum, zip(*billed, strict=True))
    assert row == {
        "endpoint": "house",
        "account": "house",
        "model": "m",
        "calls": 5,
        "input_tokens": prompts,
        "output_tokens": outputs,
        "cache_read_tokens": 0,
        "cache_write_tokens": 0,
        "usd_micros": prompts * 2 + outputs * 10,
        "unpriced_calls": 1,
    }
    set_up, one_call = ["endpoint_attached", "model_selected"], ["model_called", "model_returned"]
    assert kinds_in(calls) == set_up + one_call * 5
    assert b"three" not in calls.read_bytes()


@pytest.mark.parametrize(
    ("reply", "tuning", "recorded"),
    [
        (whole({}, 503), {}, 0),
        (Reply(402, (b"{", 30)), {"timeout_ms": 500}, 0),
        (whole({"error": "canary"}), {}, 1),
        (whole(b"<html>"), {}, 1),
        (streamed(*CHAT)._replace(delay=30), {"timeout_ms": 200}, 1),
    ],
)
def test_a_failed_send_is_recorded_if_it_may_have_been_billed(
    store, provider, gateway, tmp_path, reply, tuning, recorded
):
    provider.replies, calls = [reply], tmp_path / "calls.jsonl"
    assert gateway(store(tuning=tuning | {"request_max_retries": 0}), record=calls).status == 1
    spends = [(spend.endpoint, spend.usage) for spend in rules.spending(calls.read_bytes())]
    assert spends == [("house", None)] * recorded


def test_a_connection_that_is_never_accepted_is_not_recorded(store, gateway, tmp_path):
    calls, tuning = tmp_path / "calls.jsonl", {"timeout_ms": 1000, "request_max_retries": 0}
    # With its queue full, the listener leaves every further connection waiting.
    with socket.create_server(("127.0.0.1", 0), backlog=0) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            done = gateway(
                store(base_url=f"http://127.0.0.1:{address[1]}", tuning=tuning), record=calls
            )
    assert "a failed connection" in done.errors[0]
    assert "model_called" not in kinds_in(calls)


def test_two_gateways_that_start_together_have_different_ledgers(
    store, gateway, tmp_path, monkeypatch
):
    monkeypatch.setattr("time.time_ns", lambda: 0)
    ledger, paths = store(), [tmp_path / name for name in "ab"]
    assert [gateway(ledger, record=path).status for path in paths] == [0, 0]
    assert cli.main(["spend", *map(str, paths)]) == 0


def test_a_send_that_is_cancelled_is_recorded(store, provider, tmp_path):
    provider.replies, calls = [streamed(TEXT, 30)], tmp_path / "calls.jsonl"

    async def cancel_once_sent():
        task = asyncio.create_task(
            importlib.import_module("gateway").main(store(), "hi", record=calls)
        )
        while not provider.posts:
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel_once_sent())
    assert kinds_in(calls)[2:] == ["model_called", "model_returned"]


def test_it_does_not_record_in_the_ledger_that_it_reads(store):
    ledger = store()
    before, done = ledger.read_bytes(), run("gateway", ledger, "hi", "--record", ledger)
    assert (done.returncode, ledger.read_bytes()) == (1, before)
    assert "a file of its own" in done.stderr
