import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import any_json, faces, read_response
from sprawl_wire import rules

MIB = 1024 * 1024
USAGE = {"prompt_tokens": 30, "completion_tokens": 9}
NATIVE_USAGE = {"input_tokens": 30, "output_tokens": 9}
TEXT = {"choices": [{"delta": {"content": "é\u2028canary"}, "finish_reason": None}], "usage": None}
STOP = {"choices": [{"finish_reason": "stop"}]}
CHAT = [TEXT, STOP, {"choices": [], "usage": USAGE}, "[DONE]"]


def stream(*events):
    texts = (e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in events)
    return "".join(f"data: {text}\n\n" for text in texts).encode()


def whole(**answer):
    return json.dumps(answer).encode()


def response(kind="completed", **fields):
    return {"type": f"response.{kind}", "response": {"status": kind, **fields}}


def read(face, body):
    """The outcome in a few words. It must not depend on where the body is cut."""
    outcome = read_response(face, body)
    assert [read_response(face, body, size) for size in (1, 2, 5)] == [outcome] * 3
    if isinstance(outcome, sw.Refusal):
        assert "canary" not in sw.encode(outcome)
        assert (outcome.code, outcome.retry_after_ms) == ("E_PROVIDER", None)
        return " ".join([*outcome.provider.value().values(), outcome.retry, outcome.account])
    usage = outcome.usage
    return f"{usage and (usage.input_tokens, usage.output_tokens)} {outcome.stop}"


@pytest.mark.parametrize(
    "body",
    [
        stream(*CHAT),
        stream(*CHAT[:-1]),
        stream(*CHAT[:-1]).rstrip(),
        stream(*CHAT).replace(b"\n", b"\r"),
        b"\xef\xbb\xbf\n: hello\r\n\r\nid: 1\r\n" + stream(*CHAT).replace(b"\n", b"\r\n"),
        stream(*CHAT).replace(b', "', b',\r\ndata:"'),
        stream("ping", "[1]", "[" * 5000, {"type": {}, "choices": [7], "usage": 7}, *CHAT),
        stream({"error": None}, {"error": ""}, {"error": {}}, {"error": False}, *CHAT),
        stream(*CHAT, {"error": "late"}, {"usage": {"prompt_tokens": 1}}),
        stream({"usage": {"prompt_tokens": 30, "completion_tokens": 1}}, *CHAT),
        stream({"choices": [{"finish_reason": "stop", "usage": USAGE}]}),
        stream(STOP | {"x_groq": {"usage": USAGE}}),
        stream({"choices": [{"finish_reason": "stop", "stop_reason": 128009}], "usage": USAGE}),
        b" \n" + whole(**STOP, usage=USAGE),
        whole(**STOP, usage=USAGE, half="\ud83d", odds=[float("nan"), float("-inf")]),
        whole(**STOP, usage=USAGE, text="?").replace(b"?", b"\xff"),
    ],
)
def test_the_same_chat_answer_in_many_forms(body):
    assert read("open_ai", body) == "(30, 9) end_turn"


@pytest.mark.parametrize(
    ("face", "body", "outcome"),
    [
        ("open_ai", stream(TEXT, "[DONE]"), "None None"),
        ("open_ai", stream(STOP, {"usage": {"prompt_tokens": "12"}}), "None end_turn"),
        ("open_ai", stream(STOP, {"choices": [{"finish_reason": "length"}]}), "None max_tokens"),
        ("open_ai", stream(STOP, {"choices": [{"finish_reason": ["odd"]}]}), "None None"),
        ("open_ai", whole(choices=[{"finish_reason": "tool_calls"}]), "None tool_use"),
        (
            "anthropic",
            stream(
                {
                    "type": "message_start",
                    "message": {"usage": NATIVE_USAGE | {"output_tokens": 1}},
                },
                {
                    "delta": {"stop_reason": "stop_sequence"},
                    "usage": {"input_tokens": None, "output_tokens": 9},
                },
            ),
            "(30, 9) end_turn",
        ),
        ("anthropic", whole(content=[], stop_reason="pause_turn"), "None None"),
        ("anthropic", whole(content=[], stop_reason="tool_use"), "None tool_use"),
        ("open_ai_responses", stream(response(usage=NATIVE_USAGE)), "(30, 9) end_turn"),
        (
            "open_ai_responses",
            stream({"item": {"type": "function_call"}}, response()),
            "None tool_use",
        ),
        ("open_ai_responses", stream({"item": {"error": "a tool's"}}, response()), "None end_turn"),
        (
            "open_ai_responses",
            whole(status="completed", output=[7, {"type": "function_call"}]),
            "None tool_use",
        ),
        (
            "open_ai_responses",
            stream(response("incomplete", incomplete_details={"reason": "max_output_tokens"})),
            "None max_tokens",
        ),
        (
            "open_ai_responses",
            stream(response("incomplete", incomplete_details={"reason": "content_filter"})),
            "None None",
        ),
    ],
)
def test_the_usage_and_the_stop_of_each_dialect(face, body, outcome):
    assert read(face, body) == outcome


@pytest.mark.parametrize(
    ("body", "failure"),
    [
        *[
            (cut, "cut unknown keep")
            for cut in (b"", b" \n", b": wait\n\n", b"event: a", stream(TEXT), stream("[DONE]"))
        ],
        *[
            (odd, "unreadable no keep")
            for odd in (b"<p>canary", b"[]", whole(content=[]), whole(**STOP)[:-1])
        ],
        (whole(error={"code": 503, "message": "canary"}), "reported yes keep"),
        (whole(error={"code": 401}), "reported no advance"),
        (whole(error={"code": 402}), "quota no advance"),
        (whole(error={"code": 400, "type": "server_error"}), "reported no keep"),
        (whole(error={"code": 1214, "type": "server_error"}), "reported yes keep"),
        (whole(error={"code": 429, "retryDelay": "3s"}), "reported yes keep"),
        (whole(choices=[{"error": "Prompt is too long"}]), "overflow no keep"),
        (stream(STOP, {"error": "Overloaded"}, {"error": {"code": 400}}), "reported yes keep"),
        (stream({"type": "error", "code": "rate_limit_exceeded"}), "reported yes keep"),
        (b"event: error\n" + stream("canary", *CHAT), "reported no keep"),
        (stream({"choices": [{"finish_reason": "error"}]}, "[DONE]"), "reported no keep"),
        (stream(response("failed", instructions="overloaded")), "reported no keep"),
        (stream(response("failed", error={"code": "insufficient_quota"})), "quota no advance"),
    ],
)
def test_what_is_no_answer(body, failure):
    assert read("open_ai", body) == failure


@pytest.mark.parametrize("last", ["[DONE]", {"type": "message_stop"}, response(), {"error": "x"}])
def test_it_ends_at_an_error_or_a_last_event_and_not_at_a_reason(last):
    reader = rules.ResponseReader("open_ai")
    reader.feed(bytearray(stream(STOP)))
    assert not reader.ended
    reader.feed(memoryview(stream(last)))
    assert reader.ended
    assert reader.finish() == reader.finish()


@pytest.mark.parametrize(
    ("start", "filler"),
    [(b'{"choices":[]', b" "), (b": ", b"x"), (b"", b"data:" + b" " * 1018 + b"\n")],
    ids=["an answer", "a line", "an event"],
)
def test_64_mib_is_the_most_that_is_held(start, filler):
    reader = rules.ResponseReader("open_ai")
    reader.feed(start + filler * (63 * MIB // len(filler)))
    assert not reader.ended
    reader.feed(filler * (2 * MIB // len(filler)))
    assert reader.ended
    assert reader.finish().provider.value() == {"kind": "unreadable"}


def test_a_long_stream_takes_no_more_memory_than_a_short_one():
    body = stream(*({"usage": {f"key{n}": "x" * 10_000}} for n in range(1000)), *CHAT)
    tracemalloc.start()
    outcome = read_response("open_ai", body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcome.usage.output_tokens == 9
    assert peak < MIB < len(body) / 9


KEYS = """choices message delta response x_groq usage error type code finish_reason stop_reason item
    status output incomplete_details input_tokens prompt_tokens iterations"""


@given(faces, st.lists(any_json(KEYS.split()), max_size=3), st.binary(max_size=9))
def test_no_body_raises(face, values, noise):
    texts = [json.dumps(value) for value in values]
    for body in (stream(*texts), stream(*texts) + noise, noise + "".join(texts[:1]).encode()):
        assert read_response(face, body) == read_response(face, body, 3)
