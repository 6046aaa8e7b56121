import tracemalloc

import pytest
from blake3 import blake3

import sprawl_wire as sw
from support import HASH, IDEM, attach, event, refusal, refused
from tests.protocol.driving import TOKEN, answer, give, greet, live, sent, welcome


def events(*seqs):
    return [event(seq=seq) for seq in seqs]


def page(*records):
    return sw.HistoryRangeAnswer(from_=0, to=0, records=records)


def asked(client):
    (ask,) = sent(client)
    return ask


@pytest.mark.parametrize(("resume_from", "first"), [(None, 0), (0, 1), (7, 8)])
def test_with_no_next_seq_events_start_after_the_first_welcome(resume_from, first):
    client = live(resume_from)
    assert (client.next_seq, sent(client)) == (first, [])
    delivered = [item for seq in [*range(9), 8] for item in give(client, event(seq=seq))]
    assert delivered == events(*range(first, 9))


@pytest.mark.parametrize(
    "show_the_hole",
    [
        lambda client: give(client, sw.Lagged(from_=0, to=5)),
        lambda client: give(client, event(seq=5)),
        lambda client: greet(client, resume_from=5),
    ],
)
def test_a_hole_is_filled_out_of_sight(show_the_hole):
    client = live(2)
    show_the_hole(client)
    ask = asked(client)
    assert ask.query == sw.HistoryRange(from_=3, to=5, limit=500)
    assert (client.pending, client.next_seq, sent(client)) == ((), 3, [])
    assert give(client, answer(ask, page(*events(3, 4, 5)))) == events(3, 4, 5)
    assert sent(client) == []


def test_it_is_caught_up_only_while_welcomed_with_no_known_record_missing():
    client = sw.ClientProtocol(TOKEN, next_seq=1)
    assert not client.caught_up
    assert not greet(client, resume_from=1).caught_up
    give(client, answer(asked(client), page(*events(1))))
    give(client, event(seq=2))
    assert client.caught_up
    client.connected()
    assert not client.caught_up
    assert greet(client, resume_from=2).caught_up
    give(client, event(seq=4))
    assert not client.caught_up


@pytest.mark.parametrize("seqs", [(0, 1), (0, 1, 3), (0, 0, 1)])
def test_it_asks_again_from_where_a_page_stops_being_whole(seqs):
    client = live(5, next_seq=0)
    assert give(client, answer(asked(client), page(*events(*seqs)))) == events(0, 1)
    assert asked(client).query.from_ == 2


def test_live_events_and_a_page_may_overlap():
    client = live(2, next_seq=1)
    ask = asked(client)
    assert [give(client, record) for record in events(1, 3, 4)] == [events(1), [], []]
    assert give(client, answer(ask, page(*events(1, 2)))) == events(2, 3, 4)
    assert sent(client) == []


def test_an_event_in_a_page_ends_its_command_which_is_then_not_sent_again():
    client, own = live(), event(data={"idem": IDEM})
    client.command(attach())
    ask, _ = sent(greet(client, resume_from=1))
    client.resend()
    items = give(client, answer(ask, page(own, event(seq=1))))
    assert (items, sent(client)) == ([own, sw.Replied(attach(), own), event(seq=1)], [])


def test_a_programs_own_history_ask_is_its_own():
    client = live(5, next_seq=0)
    own = client.ask(sw.HistoryRange(from_=0, to=5, limit=500))
    client.outgoing()
    assert give(client, answer(own, page(event()))) == [sw.Replied(own, page(event()), 9)]
    assert client.next_seq == 0


def test_the_epoch_comes_from_a_welcome_or_from_the_first_record():
    assert greet(live(), epoch=HASH, resume_from=0).epoch == HASH
    first_hash = blake3(event().model_dump_json().encode()).hexdigest()
    heard, paged = live(), live(0, next_seq=0)
    give(heard, event())
    give(paged, answer(asked(paged), page(event())))
    assert heard.epoch == paged.epoch == greet(heard, resume_from=0).epoch == first_hash


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"resume_from": 9, "epoch": "cd" * 32}, "/welcome/epoch"),
        ({"resume_from": 3, "epoch": HASH}, "/welcome/resume_from"),
        ({}, "/welcome/resume_from"),
    ],
)
def test_another_ledger_gets_no_command(fields, path):
    client = sw.ClientProtocol(TOKEN, next_seq=5, epoch=HASH)
    client.command(attach())
    client.connected()
    with refused(path, "next_seq is 5"):
        give(client, welcome(**fields))
    assert (client.closed, client.next_seq, client.epoch) == (True, 5, HASH)
    assert (give(client, event(seq=5)), sent(client)) == ([], [])
    assert sent(greet(client, resume_from=4, epoch=HASH)) == [attach()]


@pytest.mark.parametrize(
    ("outcome", "code"),
    [
        (refusal(), "E_BUSY"),
        (page(), "E_WIRE_MISMATCH"),
        (page(*events(4, 5)), "E_WIRE_MISMATCH"),
        (page(*events(2, 3)), "E_WIRE_MISMATCH"),
        (sw.Unavailable(query="HistoryRange"), "E_WIRE_MISMATCH"),
        (page(event("run_frozen", seq=3)), "E_WIRE_MISMATCH"),
    ],
)
def test_a_bad_page_closes_and_the_next_socket_tries_again(outcome, code):
    client = live(6, next_seq=3)
    message = sw.encode(answer(asked(client), outcome)).replace("run_frozen", "unheard_of")
    with refused("", "next_seq is 3", code):
        client.receive(message)
    assert (client.closed, client.next_seq) == (True, 3)
    assert asked(greet(client, resume_from=6)).query == sw.HistoryRange(from_=3, to=6, limit=2)


def test_a_page_is_halved_when_lost_and_doubled_when_small():
    client = live(9999, next_seq=0, max_bytes=4000)
    limits = [asked(greet(client, resume_from=9999)).query.limit for _ in range(10)]
    assert limits == [500, 250, 125, 62, 31, 15, 7, 3, 1, 1]

    def limit_before_a_page_of(text):
        ask = asked(client)
        give(client, answer(ask, page(event(data={"text": text}, seq=client.next_seq))))
        return ask.query.limit

    greet(client, resume_from=9999)
    limits = [limit_before_a_page_of(text) for text in ["é" * 500] + [""] * 11]
    assert limits == [1, 1, 2, 4, 8, 16, 32, 64, 128, 256, 500, 500]


def test_memory_is_bounded_while_it_is_behind():
    client = live(0, next_seq=0)
    ask = asked(client)
    messages = [sw.encode(event(data={"text": "x" * 5000}, seq=seq)) for seq in range(1, 2001)]
    tracemalloc.start()
    assert not any(map(client.receive, messages))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000
    give(client, answer(ask, page(event())))
    assert asked(client).query == sw.HistoryRange(from_=1, to=2000, limit=500)
