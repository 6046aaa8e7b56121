"""Every reader that refuses an unknown key says the same thing, and never repeats the key."""

import json

import pytest

import sprawl_wire as sw
from sprawl_wire.cli.spelling import spelling_fault
from sprawl_wire.framing import SERVER
from support import event, refused

CAUSES = {
    "prev_canary": "an unknown key; this object has only v, run, seq, prev, t, who, addr, kind",
    "whom": "an unknown key; did you mean who?",
    "KIND": "an unknown key; did you mean kind?",
    "canary/" * 100_000: "an unknown key; this object has only v, run",
}


def fault_in(text):
    written = sw.encode_bytes(sw.decode_server(text))
    return spelling_fault(text.encode(), written, SERVER.shape, False)


@pytest.mark.parametrize(("key", "cause"), CAUSES.items(), ids=range(len(CAUSES)))
def test_the_constructor_and_the_decoder_agree(key, cause):
    body = event().model_dump() | {key: 1}
    with refused("", cause):
        sw.EventRecord(**body)
    with refused("/event", cause):
        sw.decode_server(json.dumps({"event": body}))


def test_a_key_that_starts_like_a_known_key_is_not_repeated():
    with refused("", "did you mean secret?"):
        sw.ProbeEndpoint(secret_canary=1, name="a", base_url="b", dialect="open_ai")
    with refused("", "did you mean body?"):
        sw.OtherQuery(tag="metrics", bodyy=1)


def test_a_fields_python_name_is_not_the_unknown_key():
    with refused("", "did you mean to?"):
        sw.Lagged(from_=1, too=2)


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ("", None),
        (', "from_canary": 1', ("/lagged", "an unknown key; this object has only from, to")),
        (', "from_": 1', ("/lagged", "an unknown key; did you mean from?")),
        (', "\\u0074o": 7', ("/lagged/to", "this key is given twice")),
    ],
)
def test_validate_points_at_the_object_and_not_at_the_key(more, fault):
    assert fault_in(f'{{"lagged": {{"from": 3, "to": 7{more}}}}}') == fault


def test_a_key_given_twice_in_untyped_json_is_not_named():
    text = '{"log": [{"a": {"canary": 1, "canary": 2}}]}'
    assert fault_in(text) == ("/log", "a key is given twice in here")
