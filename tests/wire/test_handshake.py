import pytest

import sprawl_wire as sw
from golden_values import SCHEMA
from support import HASH, attach, refusal, refused


def test_the_hash_is_the_one_that_sprawling_published():
    assert sw.schema_hash(82) == SCHEMA


@pytest.mark.parametrize("wire_v", range(79, 84))
def test_both_sides_of_one_version_agree(wire_v):
    ledger = {"city": "lab", "resume_from": 4, "epoch": HASH}
    welcome = sw.welcome(sw.hello("t", wire_v), wire_v, token="t", **ledger)
    sw.check_handshake(welcome, wire_v)
    assert welcome == sw.Welcome(wire_v=wire_v, schema_=sw.schema_hash(wire_v), **ledger)


@pytest.mark.parametrize("wire_v", [78, 1000, -1, "82", 82.0, None])
def test_a_version_with_other_shapes_is_refused(wire_v):
    with refused("/wire_v", "79, 80, 81, 82, 83"):
        sw.hello("canary", wire_v)


@pytest.mark.parametrize(
    ("frame", "path", "cause"),
    [
        (sw.hello("canary", 81), "/hello/wire_v", "the client is older"),
        (sw.Hello(wire_v=1000, schema_=HASH, token="canary"), "/hello/wire_v", "the city is older"),
        (sw.Welcome(wire_v=7, schema_=HASH), "/welcome/wire_v", "the city is older"),
        (sw.Welcome(wire_v=1000, schema_=HASH), "/welcome/wire_v", "the client is older"),
        (
            sw.Hello(wire_v=sw.WIRE_V, schema_=HASH, token="canary"),
            "/hello/schema",
            "only the names",
        ),
        (attach(), "", "the first frame is AttachEndpoint"),
    ],
)
def test_a_mismatch_says_why(frame, path, cause):
    with refused(path, cause):
        sw.check_handshake(frame)


def test_a_refusal_in_place_of_welcome_keeps_its_code_and_text():
    with refused("", "cannot call on house", "E_BUSY"):
        sw.check_handshake(refusal())


@pytest.mark.parametrize(("sent", "wanted"), [("canary", "b"), (None, "b"), ("", ""), (None, "")])
def test_a_wrong_missing_or_empty_token_is_refused(sent, wanted):
    with refused("/hello/token", code="E_CONFIG_INVALID"):
        sw.welcome(sw.hello(sent), token=wanted)


@pytest.mark.parametrize("first", [sw.hello("t", 79), sw.Hello(wire_v=80, schema_=HASH)])
def test_the_subject_of_a_mismatch_ends_in_the_citys_version(first):
    with pytest.raises(sw.WireError) as caught:
        sw.welcome(first, 80)
    assert caught.value.refusal.subject.endswith(" v80")


def test_the_version_is_compared_before_the_token():
    with refused("/hello/wire_v"):
        sw.welcome(sw.hello("canary", 81), token="b")
    with refused("", "the first frame is Welcome"):
        sw.welcome(sw.Welcome(wire_v=82, schema_=SCHEMA))
