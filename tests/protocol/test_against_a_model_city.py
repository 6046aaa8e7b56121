"""The client against a model of a city, with their steps and mishaps in any order."""

from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import sprawl_wire as sw
from support import select
from tests.protocol.driving import TOKEN
from tests.protocol.model_city import City, Socket, compact, line_hash

MAX_BYTES = 3000  # A page with three long records is over it.
LONG_TEXT = "x" * 900
some = st.integers(1, 6)


class ClientAndCity(RuleBasedStateMachine):
    @initialize(
        wire_v=st.sampled_from([82, 83]),
        records=st.integers(0, 9),
        start=st.none() | st.integers(0),
    )
    def start(self, wire_v, records, start):
        self.city = City(TOKEN, wire_v)
        for _ in range(records):
            self.city.append()
        self.first_seq = None if start is None else start % (records + 1)
        self.client = sw.ClientProtocol(TOKEN, next_seq=self.first_seq, max_bytes=MAX_BYTES)
        self.numbers = count()
        self.waiting, self.delivered = [], []
        self.reconnect(promptly=True)
        self.round_trip(500)

    # The program

    @rule()
    def ask(self):
        query = sw.OtherQuery(tag="document", body=f"ask {next(self.numbers)}")
        self.waiting.append(self.client.ask(query))

    @rule(typed=st.booleans(), wish=st.sampled_from(["succeed", "refuse"]))
    def command(self, typed, wish):
        key = self.new_key()
        untyped = sw.OtherCommand(tag="dispatch", body={"idem": key, "task": wish})
        self.waiting.append(select(model=wish, idem=key) if typed else untyped)
        self.client.command(self.waiting[-1])

    @rule()
    def resend(self):
        self.client.resend()

    @precondition(lambda self: len(self.waiting) > 2)
    @rule(index=st.integers(0))
    def forget(self, index):
        self.client.forget(self.waiting.pop(index % len(self.waiting)))

    # The network

    @rule(promptly=st.booleans())
    def reconnect(self, promptly=False):
        self.socket, self.has_heard = Socket(), False
        self.client.connected()
        if promptly:
            self.round_trip(500)

    @rule(messages=some, page_cap=st.sampled_from([500, 1, 2, 0]))
    def city_reads(self, messages, page_cap):
        self.socket.to_city += self.client.outgoing()
        for _ in range(min(messages, len(self.socket.to_city))):
            self.city.read(self.socket, page_cap)

    @rule(messages=some, events_first=st.booleans())
    def client_reads(self, messages, events_first):
        for _ in range(messages):
            replies, events = self.socket.replies, self.socket.events
            queue = (
                events if events and self.has_heard and (events_first or not replies) else replies
            )
            if queue:
                self.receive(queue.popleft())

    @rule(page_cap=st.sampled_from([500, 1, 2]))
    def round_trip(self, page_cap):
        self.city_reads(99, page_cap)
        self.client_reads(99, events_first=False)

    # The city

    @precondition(lambda self: self.city.running)
    @rule(index=st.integers(0))
    def finish_a_command(self, index):
        self.city.finish(list(self.city.running)[index % len(self.city.running)])

    @rule(commands=some, text=st.sampled_from(["", LONG_TEXT]))
    def other_clients_command(self, commands, text):
        for _ in range(commands):
            self.city.append(idem=self.new_key(), text=text)

    @rule(events=some, skip=st.integers(0, 3), announce=st.booleans())
    def publish(self, events, skip, announce):
        for _ in range(events):
            if self.socket.next_event in range(len(self.city.ledger)):
                self.city.publish(self.socket, skip, announce)

    @rule(proven=st.booleans())
    def restart(self, proven):
        self.city.restart()
        self.city.proven = proven
        self.reconnect(promptly=True)

    # What must hold

    @invariant()
    def the_events_delivered_are_the_ledgers(self):
        if self.first_seq is not None:
            assert self.delivered == self.city.ledger[self.first_seq : self.client.next_seq]
        assert self.client.epoch is None or self.client.epoch == line_hash(self.city.ledger[0])

    @invariant()
    def what_has_not_ended_is_pending(self):
        assert list(self.client.pending) == self.waiting

    @invariant()
    def no_command_is_carried_out_twice(self):
        for keys in (self.city.keys_recorded(), self.city.untyped_arrivals):
            assert len(keys) == len(set(keys))

    def teardown(self):
        """Once the mishaps stop, it gets every event, and every request that can end does."""
        if not hasattr(self, "city"):
            return
        for _ in range(len(self.city.ledger) + 12):
            self.resend()
            self.round_trip(500)
            self.city.proven = True
            for key in list(self.city.running):
                self.city.finish(key)
            self.publish(99, skip=1, announce=False)
        assert self.delivered == self.city.ledger[self.first_seq :]
        for lost in self.waiting:
            assert isinstance(lost, sw.OtherCommand)
            assert lost.idem not in self.city.keys_recorded()

    def receive(self, frame):
        self.has_heard, message = True, compact(frame)
        if "welcome" in frame and self.first_seq is None:
            self.first_seq = frame["welcome"].get("resume_from", -1) + 1
        if len(message) > MAX_BYTES or "E_BUSY" in message:
            with pytest.raises(sw.WireError):
                self.client.receive(message)
            assert self.client.closed
        else:
            for item in self.client.receive(message):
                self.take(item, frame)
        if self.client.closed or self.socket.closed:
            self.reconnect()

    def take(self, item, frame):
        assert not isinstance(item, sw.Lagged | sw.Answered)
        if isinstance(item, sw.EventRecord):
            self.delivered.append(item.model_dump())
        if not isinstance(item, sw.Replied):
            return
        request, outcome = item.request, item.outcome
        self.waiting.remove(request)  # Raises if it has already ended.
        if isinstance(request, sw.Ask):
            assert outcome.query == request.query.body.value()
            assert item.as_of == frame["answered"]["as_of"]
        elif isinstance(outcome, sw.Refusal):
            assert outcome.subject == request.idem
            assert request.idem not in self.city.keys_recorded()
            assert outcome.code == "E_INVALID_ARGS" or isinstance(request, sw.OtherCommand)
        else:
            assert outcome.idem == request.idem
            assert isinstance(outcome, sw.Accepted) or outcome.model_dump() == self.delivered[-1]

    def new_key(self):
        return f"idem1-{next(self.numbers):032x}"


TestClientAndCity = ClientAndCity.TestCase
TestClientAndCity.settings = settings(max_examples=120, stateful_step_count=50)
