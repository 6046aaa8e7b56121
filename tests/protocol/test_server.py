import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire.testing import client_frames
from support import HASH, answered, attach, event, refused
from tests.protocol.driving import TOKEN, welcome

HELLO, ASK = sw.hello(TOKEN), sw.Ask(ask_id=1, query=sw.EndpointView())


def sent(server):
    return [sw.decode_server(text) for text in server.outgoing()]


def refusal_of(server, message):
    assert server.receive(message) is None
    (refusal,) = sent(server)
    assert refusal.request is None
    assert TOKEN not in repr(refusal)
    return refusal


def waiting(**options):
    return sw.ServerProtocol(TOKEN, **options)


def greeted(**options):
    server = waiting(**options)
    assert server.receive(sw.encode(HELLO)) == HELLO
    return server


def live(**options):
    server = greeted(**options)
    server.welcome()
    server.outgoing()
    return server


def test_it_welcomes_and_then_gives_each_request():
    server = greeted()
    assert sent(server) == []
    server.welcome(resume_from=4, city="lab", epoch=HASH)
    assert sent(server) == [welcome(resume_from=4, city="lab", epoch=HASH)]
    for frame in (ASK, attach(), sw.OtherClientFrame(tag="monitor", body={})):
        assert server.receive(sw.encode(frame)) == frame
    assert (sent(server), server.closed) == ([], False)


@pytest.mark.parametrize(
    ("first", "code"),
    [
        (attach(), "E_WIRE_MISMATCH"),
        (sw.hello(TOKEN, 81), "E_WIRE_MISMATCH"),
        (sw.Hello(wire_v=sw.WIRE_V, schema_=HASH, token=TOKEN), "E_WIRE_MISMATCH"),
        (sw.hello(None), "E_CONFIG_INVALID"),
        (sw.hello("wrong"), "E_CONFIG_INVALID"),
    ],
)
def test_a_bad_first_frame_is_refused_and_closes_for_good(first, code):
    server = waiting()
    assert refusal_of(server, sw.encode(first)).code == code
    assert (server.receive(sw.encode(HELLO)), sent(server), server.closed) == (None, [], True)


@pytest.mark.parametrize("make", [waiting, greeted, live])
def test_binary_is_ignored_and_text_that_is_no_frame_is_refused(make):
    server = make()
    assert (server.receive(sw.encode_bytes(HELLO)), sent(server)) == (None, [])
    assert refusal_of(server, '{"ask":"canary"}').code == "E_WIRE_MISMATCH"
    assert not server.closed


@pytest.mark.parametrize(("make", "frame"), [(live, HELLO), (greeted, HELLO), (greeted, ASK)])
def test_a_frame_out_of_turn_is_refused_and_does_not_close(make, frame):
    server = make()
    assert refusal_of(server, sw.encode(frame)).code == "E_WIRE_MISMATCH"
    assert not server.closed


def test_a_token_is_required_and_an_empty_one_admits_nobody():
    with pytest.raises(TypeError, match="token"):
        sw.ServerProtocol(None)
    assert refusal_of(sw.ServerProtocol(""), sw.encode(sw.hello(""))).code == "E_CONFIG_INVALID"


def test_only_a_welcomed_client_may_send_a_large_message():
    assert waiting().receive(sw.encode(HELLO).ljust(65536)) == HELLO
    assert live().receive(sw.encode(ASK).ljust(65537)) == ASK
    for message in (sw.encode(HELLO).ljust(65537), "é" * 32769, b" " * 65537):
        server = waiting()
        assert "over the limit of 65536" in refusal_of(server, message).subject
        assert server.closed


def test_frames_go_only_to_a_welcomed_client():
    servers = [waiting(), greeted(), live()]
    for server in servers:
        server.send(event())
    assert list(map(sent, servers)) == [[], [], [event()]]


def test_an_answer_that_is_too_large_goes_out_as_a_refusal():
    server = live(max_bytes=1000)
    server.send(answered(sw.Unavailable(query="x" * 1000)))
    (reply,) = sent(server)
    assert (reply.ask_id, reply.as_of, reply.outcome.code) == (1, 9, "E_WIRE_MISMATCH")
    with refused("", "over the limit of 1000"):
        server.send(event(who="x" * 1000))
    assert sent(server) == []


def test_a_programs_mistake_is_not_a_wire_error():
    for server in (waiting(), live()):
        with pytest.raises(RuntimeError, match="once, after"):
            server.welcome()
    with pytest.raises(TypeError, match="Ask is not a frame that a city sends"):
        live().send(ASK)


@pytest.mark.parametrize("wire_v", range(79, 84))
def test_our_client_reaches_our_server_of_any_version_in_two_sockets(wire_v):
    client = sw.ClientProtocol(TOKEN)
    for _ in range(2):
        server = waiting(wire_v=wire_v)
        client.connected()
        if server.receive(*client.outgoing()):
            server.welcome()
        items = client.receive(*server.outgoing())
    assert items == [welcome(wire_v)]


@settings(max_examples=30)
@given(st.lists(client_frames().map(sw.encode) | st.text() | st.binary(), max_size=4))
def test_a_stranger_gets_nothing_but_refusals(messages):
    server = waiting()
    assert not any(map(server.receive, messages))
    assert {type(frame) for frame in sent(server)} <= {sw.Refusal}
