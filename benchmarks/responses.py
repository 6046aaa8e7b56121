"""`ResponseReader`, against the usual ways to get a call's usage out of a response."""

import json
import random
import tracemalloc
from functools import partial
from itertools import chain, repeat

import httpx
import openai
from httpx_sse import EventSource

from sprawl_wire import rules

from . import samples
from .timing import duration, print_table, race, ratio

CHAT_USAGE = {"prompt_tokens": 900, "completion_tokens": 2000, "total_tokens": 2900}
USAGE = {"input_tokens": 900, "output_tokens": 2000}


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data, separators=(',', ':'), ensure_ascii=False)}\n\n".encode()


def _chat(words):
    head = {"id": "chatcmpl-" + "x" * 29, "object": "chat.completion.chunk", "created": 1750000000}
    head |= {"model": "large-2026-08-06", "system_fingerprint": "fp_0123456789", "usage": None}
    choice = {"index": 0, "delta": {}, "logprobs": None, "finish_reason": None}
    for word in words:
        yield _event(head | {"choices": [choice | {"delta": {"content": word}}]})
    yield _event(head | {"choices": [choice | {"finish_reason": "stop"}]})
    yield _event(head | {"choices": [], "usage": CHAT_USAGE})
    yield b"data: [DONE]\n\n"


def _messages(words):
    yield _event({"type": "message_start", "message": {"usage": USAGE | {"output_tokens": 1}}})
    for word in words:
        delta = {"type": "text_delta", "text": word}
        yield _event({"type": "content_block_delta", "index": 0, "delta": delta})
    yield _event({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE})
    yield _event({"type": "message_stop"})


def _responses(words):
    head = {"type": "response.output_text.delta", "item_id": "msg_" + "x" * 48, "output_index": 0}
    for number, word in enumerate(words):
        yield _event(head | {"sequence_number": number, "content_index": 0, "delta": word})
    response = {"status": "completed", "output": [], "usage": USAGE}
    yield _event({"type": "response.completed", "response": response})


def _response(pieces):
    return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=iter(pieces))


def _ours(face, pieces):
    reader = rules.ResponseReader(face)
    for data in _response(pieces).iter_bytes():
        reader.feed(data)
        if reader.ended:
            break
    return reader.finish().usage.output_tokens


def _with_httpx_sse(pieces):
    """The least that a script must do: it looks for the usage, and for no error or reason."""
    usage = None
    for event in EventSource(_response(pieces)).iter_sse():
        if event.data != "[DONE]":
            data = json.loads(event.data)
            usage = data.get("response", data).get("usage") or usage
    return usage.get("output_tokens") or usage["completion_tokens"]


def _sdk_client(pieces):
    http = httpx.Client(transport=httpx.MockTransport(lambda _: _response(pieces)))
    return openai.OpenAI(api_key="unused", base_url="http://relay.test/v1", http_client=http)


def _with_the_sdk(client):
    chunks = client.chat.completions.create(model="large", messages=[], stream=True)
    return [chunk.usage for chunk in chunks if chunk.usage][-1].completion_tokens


def _stream_rows(rng):
    for face, events, count, piece_bytes in [
        ("open_ai", _chat, 2000, None),
        ("open_ai", _chat, 2000, 4096),
        ("open_ai", _chat, 20, None),
        ("anthropic", _messages, 2000, None),
        ("open_ai_responses", _responses, 2000, None),
    ]:
        pieces = list(events(samples.prose(rng, 1) + " " for _ in range(count)))
        if piece_bytes:
            body = b"".join(pieces)
            pieces = [body[at : at + piece_bytes] for at in range(0, len(body), piece_bytes)]
        calls = {"ours": partial(_ours, face, pieces), "sse": partial(_with_httpx_sse, pieces)}
        if face == "open_ai":
            calls["sdk"] = partial(_with_the_sdk, _sdk_client(pieces))
        assert {call() for call in calls.values()} == {2000}
        took = race(calls)
        peers = (
            ratio(took[peer] / took["ours"]) if peer in took else "" for peer in ("sse", "sdk")
        )
        cut = f"{piece_bytes} bytes" if piece_bytes else "one event"
        yield [f"{face}, {count:,} events", cut, duration(took["ours"]), *peers]


def _whole_answer_rows(rng):
    for words in (50, 50_000):
        choice = {"message": {"content": samples.prose(rng, words)}, "finish_reason": "stop"}
        pieces = [json.dumps({"choices": [choice], "usage": CHAT_USAGE}).encode()]
        took = race(
            {
                "ours": partial(_ours, "open_ai", pieces),
                "json": lambda pieces=pieces: json.loads(_response(pieces).read())["usage"],
            }
        )
        yield [f"{len(pieces[0]):,}", duration(took["ours"]), ratio(took["json"] / took["ours"])]


def _memory_rows():
    event, *ending = _chat(["word " * 400])
    for count in (2000, 100_000):
        tracemalloc.start()
        _ours("open_ai", chain(repeat(event, count), ending))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [f"{count * len(event) / 1e6:.0f} MB", f"{peak / 1024:.0f} KiB"]


def run(seed):
    rng = random.Random(seed)
    heading = ["Stream", "Each piece", "Ours", "httpx-sse and `json`", "`openai` SDK"]
    print_table("`ResponseReader`: the peer's time / ours", heading, _stream_rows(rng))
    print_table("A whole answer", ["Bytes", "Ours", "`json.loads`"], _whole_answer_rows(rng))
    print_table("`ResponseReader`'s memory", ["Stream", "Peak"], _memory_rows())
