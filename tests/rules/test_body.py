import copy

import pytest

import sprawl_wire as sw
from rules_support import attached, book_of, selected
from support import invalid, refused

OPENAI = "https://api.openai.com/v1"


def call(ceiling=None, source="person", row=None, overrides=(), window=0, **stored):
    tuning = {"generation": [{"model": "m"} | row] if row else [], "overrides": overrides}
    choice = selected(max_output_tokens=ceiling, ceiling_from=source, context_tokens=window)
    return book_of(attached(tuning=tuning, **stored), choice).call(sw.ModelTag.MAIN)


def test_an_override_wins_over_the_generation_row_and_that_over_the_caller():
    row = {"settings": {"temperature": "0.20", "top_k": "4"}}
    made = call(row=row, overrides=[["/top_k", "5"], ["/metadata/team", "blue"]])
    body = {"model": "n", "temperature": 1, "top_p": 1, "top_k": 1, "metadata": {}, "messages": []}
    before = copy.deepcopy(body)
    sent = made.body(body)
    changed = {"model": "m", "temperature": 0.2, "top_k": 5, "metadata": {"team": "blue"}}
    assert (made.model, sent) == ("m", body | changed)
    assert body == before
    assert sent["messages"] is body["messages"]


@pytest.mark.parametrize(
    ("chosen", "source", "output_tokens", "callers", "sent"),
    [
        (100, "person", None, {}, 100),
        (100, "person", 100, {}, 100),
        (100, "person", 3, {"max_tokens": 5}, 3),
        (None, "provider", 3, {"max_tokens": 2}, 2),
        (100, "upstream", None, {"max_tokens": 500}, 100),
        (100, "person", None, {"max_tokens": 7, "max_output_tokens": 5}, 5),
        (100, "person", 300, {}, 100),
        (100, "person", None, {"max_completion_tokens": None}, 100),
        (100, "person", None, {"max_tokens": 1}, 1),
        (100, "policy", None, {}, 100),
        (100, "policy", None, {"max_tokens": 500}, 500),
        (100, "policy", 300, {"max_tokens": 500}, 300),
    ],
)
def test_which_ceiling_is_sent(chosen, source, output_tokens, callers, sent):
    made = call(chosen, source, {"output_tokens": output_tokens})
    assert made.body(callers) == {"model": "m", "max_tokens": sent}


@pytest.mark.parametrize(
    ("dialect", "ceiling", "source", "callers", "sent"),
    [
        ("open_ai", 101, "upstream", {}, None),
        ("open_ai", 200, "preset", {"max_tokens": 300}, 300),
        ("open_ai", 100, "upstream", {}, 100),
        ("open_ai", 101, "person", {}, 101),
        ("open_ai", 101, "registered", {}, 101),
        ("anthropic", 8192, "policy", {}, 50),
        ("anthropic", 101, "upstream", {"max_tokens": 70}, 70),
    ],
)
def test_a_ceiling_that_nobody_typed_leaves_room_for_a_prompt(
    dialect, ceiling, source, callers, sent
):
    assert (
        call(ceiling, source, window=101, dialect=dialect).body(callers).get("max_tokens") == sent
    )


@pytest.mark.parametrize(
    ("stored", "callers", "sent"),
    [
        ({}, {"max_completion_tokens": 500}, {"max_completion_tokens": 100}),
        ({"dialect": "anthropic"}, {"max_completion_tokens": 5}, {"max_tokens": 5}),
        ({"base_url": OPENAI, "overrides": [["/max_tokens", "7"]]}, {}, {"max_tokens": 7}),
        ({"overrides": [["/max_completion_tokens", "7"]]}, {}, {"max_completion_tokens": 7}),
        (
            {"overrides": [["/max_completion_tokens", "null"]]},
            {},
            {"max_tokens": 100, "max_completion_tokens": None},
        ),
        (
            {"overrides": [["/max_completion_tokens", "7"], ["/max_tokens", "8"]]},
            {},
            {"max_tokens": 8, "max_completion_tokens": 7},
        ),
    ],
)
def test_which_key_a_chat_ceiling_has(stored, callers, sent):
    assert call(100, **stored).body(callers) == {"model": "m"} | sent


def test_a_chat_stream_asks_for_its_usage_whoever_turned_it_on():
    options = {"include_usage": False, "x": 1}
    sent = call().body({"stream": True, "stream_options": options})
    assert (sent["stream_options"], options["include_usage"]) == (
        {"include_usage": True, "x": 1},
        False,
    )
    streaming = call(overrides=[["/stream", "true"]])
    assert streaming.body({"stream_options": 7})["stream_options"] == {"include_usage": True}
    assert streaming.body({"stream_options": options}, stream=False) == {"model": "m"}


def test_with_no_ceiling_to_write_the_callers_stays_as_it_is():
    assert call(base_url=OPENAI).body({"max_tokens": -1}) == {"model": "m", "max_tokens": -1}


def test_an_override_may_raise_the_ceiling():
    assert call(100, overrides=[["/max_tokens", "999"]]).body({})["max_tokens"] == 999


@pytest.mark.parametrize(
    ("dialect", "whole", "streamed"),
    [
        ("anthropic", {"max_tokens": 9}, {}),
        ("open_ai", {"max_completion_tokens": 9}, {"stream_options": {"include_usage": True}}),
        ("open_ai_responses", {"max_output_tokens": 9, "store": False}, {}),
    ],
)
def test_what_each_dialect_needs(dialect, whole, streamed):
    made = call(9, base_url=OPENAI, dialect=dialect)
    assert made.body({}) == {"model": "m"} | whole
    assert made.body({}, stream=True) == {"model": "m", "stream": True} | whole | streamed


def test_streaming_wins_over_an_override_and_the_callers_store_stays():
    made = call(dialect="open_ai_responses", overrides=[["/stream", "false"]])
    assert made.body({"store": True}, stream=True) == {"model": "m", "store": True, "stream": True}


@pytest.mark.parametrize(
    ("stored", "body", "path"),
    [
        *[({"ceiling": 9}, {"max_tokens": v}, "/max_tokens") for v in ("canary", 0, True, 5.0)],
        ({"dialect": "anthropic"}, {}, "/max_tokens"),
        ({"dialect": "anthropic"}, {"max_tokens": None}, "/max_tokens"),
        ({"row": {"settings": {"top_p": "canary"}}}, {}, "/tuning/generation/0/settings/top_p"),
        (
            {"row": {"settings": {"top_k": "4"}}, "base_url": OPENAI},
            {},
            "/tuning/generation/0/settings/top_k",
        ),
        ({"overrides": [["/max_tokens", "null"], ["/a", "1"]]}, {}, "/tuning/overrides/0/value"),
        ({"overrides": [["/max_tokens/canary", "1"]]}, {}, "/tuning/overrides/0/value"),
        ({"overrides": [["/a/b", "1"]]}, {"a": "canary"}, "/tuning/overrides/0/pointer"),
        ({}, ["canary"], ""),
    ],
)
def test_a_body_that_could_not_be_sent_is_refused(stored, body, path):
    with invalid(path):
        call(**stored).body(body)


def test_an_endpoints_body_takes_the_row_of_the_model_that_it_names():
    endpoint = call(2, row={"settings": {"top_k": "4"}, "output_tokens": 3}).endpoint
    assert endpoint.body({"model": "m"}) == {"model": "m", "top_k": 4, "max_tokens": 3}
    for other in ({"model": "n"}, {"model": ["m"]}, {}):
        assert endpoint.body(other) == other


def test_a_role_with_no_model_has_no_call():
    with refused("/tag", code="E_MODEL_UNCHOSEN"):
        book_of(attached(), selected()).call(sw.ModelTag.OCR)
