"""The client's handshake and requests. Its events are in test_catching_up.py."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire.handshake import SPOKEN_VERSIONS
from sprawl_wire.testing import server_frames
from support import HASH, IDEM, RUN, attach, event, refusal, refused, select
from tests.protocol.driving import TOKEN, answer, give, greet, live, sent, welcome

VIEW, EMPTY = sw.EndpointView(), sw.EndpointsAnswer()
OTHER_IDEM = "idem1-" + "f" * 32


def dispatch(**body):
    return sw.OtherCommand(tag="dispatch", body=body)


def greeting(**options):
    client = sw.ClientProtocol(TOKEN, **options)
    client.connected()
    client.outgoing()
    return client


def test_requests_wait_for_the_welcome_and_go_out_in_order():
    client = sw.ClientProtocol(TOKEN)
    first = client.ask(VIEW)
    client.command(dispatch())
    assert sent(client) == []
    client.connected()
    client.command(attach())
    assert (sent(client), sent(client)) == ([sw.hello(TOKEN)], [])
    give(client, welcome())
    second = client.ask(VIEW)
    assert (sent(client), sent(client)) == ([first, dispatch(), attach(), second], [])
    assert client.pending == (first, attach(), second)
    assert (first.ask_id, second.ask_id) == (1, 2)


def test_a_new_token_replaces_the_old_one_from_then_on():
    client = sw.ClientProtocol(TOKEN)
    client.connected(token="new")
    client.connected()
    assert sent(client) == [sw.hello("new")]


@pytest.mark.parametrize("wire_v", [wire_v for wire_v in SPOKEN_VERSIONS if wire_v != sw.WIRE_V])
def test_it_takes_the_citys_version_for_the_next_socket(wire_v):
    client = greeting()
    ask = client.ask(VIEW)
    assert (
        give(client, refusal(code="E_WIRE_MISMATCH", subject=f"v{sw.WIRE_V}, not v{wire_v}")) == []
    )
    assert (client.wire_v, client.closed) == (wire_v, True)
    assert sent(greet(client)) == [ask]


@pytest.mark.parametrize(
    ("first", "path", "code"),
    [
        (refusal(code="E_WIRE_MISMATCH", subject="server v78"), "", "E_WIRE_MISMATCH"),
        (refusal(code="E_WIRE_MISMATCH", subject="server v183"), "", "E_WIRE_MISMATCH"),
        (refusal(code="E_WIRE_MISMATCH", subject=f"server v{sw.WIRE_V}"), "", "E_WIRE_MISMATCH"),
        (refusal(code="E_CONFIG_INVALID", subject="server v79"), "", "E_CONFIG_INVALID"),
        (refusal(subject=f"token={TOKEN}", recovery=f"Not {TOKEN}."), "", "E_BUSY"),
        (event(), "", "E_WIRE_MISMATCH"),
        (sw.hello("t"), "", "E_WIRE_MISMATCH"),
        (welcome(79), "/welcome/wire_v", "E_WIRE_MISMATCH"),
        (sw.Welcome(wire_v=sw.WIRE_V, schema_=HASH), "/welcome/schema", "E_WIRE_MISMATCH"),
    ],
)
def test_a_failed_handshake_closes_and_no_command_goes_out(first, path, code):
    client = greeting()
    client.command(attach())
    with refused(path, code=code):
        give(client, first)
    assert (client.closed, client.wire_v, client.next_seq) == (True, sw.WIRE_V, None)
    assert (give(client, welcome()), sent(client)) == ([], [])
    assert sent(greet(client)) == [attach()]
    assert not client.closed


def test_a_request_over_the_limit_is_not_kept():
    client = live(max_bytes=1000)
    with refused("", "over the limit of 1000"):
        client.command(select(model="m" * 1000))
    with refused("", "over the limit of 1000"):
        client.ask(sw.OtherQuery(tag="document", body="x" * 1000))
    assert (client.pending, sent(client)) == ((), [])


@pytest.mark.parametrize("message", ["é" * 501, b" " * 1001])
def test_a_message_over_the_limit_closes(message):
    client = live(max_bytes=1000)
    with refused("", "over the limit of 1000"):
        client.receive(message)
    assert client.closed


def test_a_binary_message_gives_nothing():
    client = greeting()
    assert client.receive(sw.encode_bytes(welcome())) == []
    assert give(client, welcome()) == [welcome()]
    assert client.receive(sw.encode_bytes(event())) == []
    assert client.next_seq == 0


def test_an_ask_is_sent_on_each_socket_until_it_ends_once():
    client = live()
    ask = client.ask(VIEW)
    assert sent(client) == sent(greet(client)) == [ask]
    assert give(client, answer(ask, EMPTY)) == [sw.Replied(ask, EMPTY, as_of=9)]
    assert give(client, answer(ask, EMPTY)) == []
    assert (client.pending, sent(greet(client))) == ((), [])


def test_ask_ids_wrap_and_skip_those_that_are_pending():
    client = live()
    client.ask(VIEW)
    client._pending._last_ask_id = 2**32 - 2
    assert [client.ask(VIEW).ask_id for _ in range(2)] == [2**32 - 1, 2]


@pytest.mark.parametrize("rest", ['{"canary":1}', r'"canary\ud800"', "NaN", "1e999"])
def test_an_unreadable_answer_ends_its_ask_with_our_own_refusal(rest):
    client = live()
    ask = client.ask(VIEW)
    message = '{"answered":{"ask_id":1,"as_of":0,"outcome":{"answer":' + rest + "}}}"
    (replied,) = client.receive(message)
    assert (replied.request, replied.outcome.code) == (ask, "E_WIRE_MISMATCH")
    assert "canary" not in repr(replied)
    assert client.receive(message) == []


@pytest.mark.parametrize(
    "message",
    [
        '{"answered":{"ask_id":true}}',
        '{"answered":{"ask_id":1.0}}',
        '{"answered":{"ask_id":4294967297}}',
        '{"answered":{"ask_id":1},"log":1}',
        '{"answered":{"ask_id":1',
        '{"answered":[1]}',
        pytest.param("[" * 100_000, id="deep"),
        '{"event":{"seq":0}}',
        "\ud800",
        "",
    ],
)
def test_any_other_unreadable_frame_raises_and_changes_nothing(message):
    client = live()
    ask = client.ask(VIEW)
    with pytest.raises(sw.WireError) as caught:
        client.receive(message)
    assert caught.value.__context__ is None
    assert (client.pending, client.next_seq, client.closed) == ((ask,), 0, False)


@pytest.mark.parametrize("command", [attach(), dispatch(idem=IDEM)])
@pytest.mark.parametrize("reply", [sw.Accepted(idem=IDEM), refusal(request=IDEM)])
def test_a_command_ends_with_the_first_reply_that_has_its_key(command, reply):
    client = live()
    client.command(command)
    assert give(client, reply) == [sw.Replied(command, reply)]
    assert give(client, reply) == [reply]
    assert give(client, event(data={"idem": IDEM})) == [event(data={"idem": IDEM})]


def test_only_an_event_with_its_key_ends_a_command():
    client = live()
    client.command(attach())
    others = [{"name": "house"}, {"idem": OTHER_IDEM}, {"of": {"idem": IDEM}}, {"idem": [IDEM]}]
    for seq, data in enumerate(others):
        other = event("endpoint_attached", data, seq=seq)
        assert give(client, other) == [other]
    own = event(data={"after": {"idem": OTHER_IDEM}, "idem": IDEM}, seq=4)
    assert give(client, own) == [own, sw.Replied(attach(), own)]


def test_a_pending_key_takes_only_the_same_command():
    client = live()
    client.command(attach())
    client.command(attach())
    with refused("/idem", "a different command", "E_INVALID_ARGS"):
        client.command(select())
    assert (client.pending, sent(client)) == ((attach(),), [attach()])


def test_only_what_is_safe_to_repeat_is_sent_again():
    client = live()
    ask, untyped = client.ask(VIEW), dispatch(idem=OTHER_IDEM)
    for command in (untyped, dispatch(), attach()):
        client.command(command)
    assert sent(greet(client)) == [ask, untyped, dispatch(), attach()]
    client.resend()
    client.resend()
    assert sent(client) == [attach()]
    assert sent(greet(client)) == [ask, attach()]
    assert client.pending == (ask, untyped, attach())


def test_a_city_that_is_starting_ends_only_an_untyped_command():
    client, untyped = live(), dispatch(idem=OTHER_IDEM)
    client.command(attach())
    client.command(untyped)
    ours, its = (refusal(code="E_HISTORY_UNPROVEN", request=key) for key in (IDEM, OTHER_IDEM))
    assert give(client, ours) == [ours]
    assert give(client, its) == [sw.Replied(untyped, its)]
    assert client.pending == (attach(),)


def test_a_forgotten_request_is_not_sent_and_cancels_nothing_else():
    client = live()
    ask = client.ask(VIEW)
    for command in (dispatch(), dispatch(), attach()):
        client.command(command)
    for request in (ask, ask, dispatch(), select()):
        client.forget(request)
    assert sent(client) == [dispatch(), attach()]
    client.forget(attach())
    assert (client.pending, give(client, answer(ask, EMPTY))) == ((), [])


@pytest.mark.parametrize(
    "frame",
    [
        refusal(),
        sw.Delta(run=RUN, increment=sw.Said(text="hi")),
        sw.OtherServerFrame(tag="log", body={}),
        welcome(resume_from=7),
    ],
)
def test_every_other_frame_is_an_item_and_ends_nothing(frame):
    client = live()
    client.command(attach())
    assert give(client, frame) == [frame]
    assert (client.pending, client.next_seq) == ((attach(),), 0)


def test_a_programs_mistake_is_not_a_wire_error():
    with pytest.raises(RuntimeError, match="connected"):
        give(sw.ClientProtocol(TOKEN), welcome())
    with pytest.raises(TypeError, match="str or bytes, not NoneType"):
        live().receive(None)
    with pytest.raises(TypeError, match="EndpointView is not a command"):
        live().command(VIEW)
    with pytest.raises(TypeError, match="EndpointView is not a command or an Ask"):
        live().forget(VIEW)


@pytest.mark.parametrize("saved", [{"next_seq": -1}, {"next_seq": "3"}, {"epoch": "lab"}])
def test_a_saved_place_is_checked(saved):
    with refused("", "expected"):
        sw.ClientProtocol(TOKEN, **saved)


def test_no_repr_shows_the_token():
    client = live()
    assert TOKEN not in f"{client!r} {vars(client)}"


@settings(max_examples=30)
@given(st.lists(server_frames().map(sw.encode) | st.text().map(json.dumps), max_size=6))
def test_it_stays_usable_whatever_a_city_sends(messages):
    client = live()
    for message in messages:
        with suppress(sw.WireError):
            client.receive(message)
        client.outgoing()
    greet(client, resume_from=client.next_seq)
    ask = client.ask(VIEW)
    assert give(client, answer(ask, EMPTY)) == [sw.Replied(ask, EMPTY, 9)]
