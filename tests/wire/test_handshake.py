import pytest

import sprawl_wire as sw
from golden_values import SCHEMA
from sprawl_wire.handshake import SPOKEN_VERSIONS
from support import HASH, attach, refusal, refused

OLDER = sw.Hello(wire_v=sw.WIRE_V - 1, schema_=HASH, token="canary")


def test_the_hash_is_the_one_that_sprawling_published():
    assert sw.schema_hash() == SCHEMA


def test_we_speak_the_versions_that_have_our_shapes():
    assert (sw.WIRE_V, SPOKEN_VERSIONS) == (82, (79, 80, 81, 82, 83))


@pytest.mark.parametrize("wire_v", SPOKEN_VERSIONS)
def test_both_sides_of_one_version_agree(wire_v):
    ledger = {"city": "lab", "resume_from": 4, "epoch": HASH}
    welcome = sw.welcome(sw.hello("t", wire_v), wire_v, token="t", **ledger)
    sw.check_handshake(welcome, wire_v)
    assert welcome == sw.Welcome(wire_v=wire_v, schema_=sw.schema_hash(wire_v), **ledger)


@pytest.mark.parametrize("wire_v", [78, 1000, -1, str(sw.WIRE_V), float(sw.WIRE_V), None])
def test_a_version_with_other_shapes_is_refused(wire_v):
    with refused("/wire_v", ", ".join(map(str, SPOKEN_VERSIONS))):
        sw.hello("canary", wire_v)


@pytest.mark.parametrize(
    ("frame", "path", "cause"),
    [
        (OLDER, "/hello/wire_v", "the client is older"),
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


@pytest.mark.parametrize("wire_v", SPOKEN_VERSIONS)
@pytest.mark.parametrize("behind", [0, 1])
def test_the_subject_of_a_mismatch_ends_in_the_citys_version(wire_v, behind):
    with pytest.raises(sw.WireError) as caught:
        sw.welcome(sw.Hello(wire_v=wire_v - behind, schema_=HASH), wire_v)
    assert caught.value.refusal.subject.endswith(f" v{wire_v}")


def test_the_version_is_compared_before_the_token():
    with refused("/hello/wire_v"):
        sw.welcome(OLDER, token="b")
    with refused("", "the first frame is Welcome"):
        sw.welcome(sw.Welcome(wire_v=sw.WIRE_V, schema_=SCHEMA))
