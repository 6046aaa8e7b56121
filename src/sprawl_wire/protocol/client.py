"""The client's side of a connection: messages in, items and messages out.

One `ClientProtocol` outlives any number of sockets. It is always in one of four states:

    state       outgoing() gives    receive()
    NEW         nothing             is a mistake
    GREETING    the hello           leads to LIVE on a good welcome, and else to CLOSED
    LIVE        the requests        gives items; leads to CLOSED if events can't go on in order
    CLOSED      nothing             gives nothing

`connected()` leads to GREETING from every state, so nobody has to say that a socket has ended.
Requests go out only in LIVE, once the welcome has shown that the city has the ledger we expect.

What lasts from socket to socket is in two parts. `pending.py` has the requests that have not ended,
and `catching_up.py` has the client's place in the ledger. This module sends each frame to one of
them, and they meet in one place: an event that is delivered ends the command whose key it has.
"""

import json
import re
from contextlib import suppress
from enum import Enum
from typing import TypeAlias

from .._codec import MAX_FRAME_BYTES, codec_of, text_at, too_large
from ..errors import ErrorCode, WireError, mismatch
from ..frames.commands import Command, OtherCommand
from ..frames.envelope import Accepted, Answered, Ask, Outcome, ServerFrame, Welcome
from ..frames.events import Delta, EventRecord, Lagged
from ..frames.queries import Query
from ..frames.refusal import Refusal
from ..frames.scalars import B3Hash, u32, u64
from ..framing import SERVER, Message, byte_length, decode_server, encode
from ..handshake import WIRE_V, check_handshake, hello, version_wanted
from .catching_up import EventOrder
from .pending import REPEATABLE_COMMANDS, Pending, Replied, Request

Item: TypeAlias = Replied | ServerFrame

_COMMANDS = (*REPEATABLE_COMMANDS, OtherCommand)
_State = Enum("_State", ["NEW", "GREETING", "LIVE", "CLOSED"])
_NEW, _GREETING, _LIVE, _CLOSED = _State  # Globals are quicker to look up than enum members.


class ClientProtocol:
    """A connection to a city, with no I/O: no event is lost or doubled, and each request ends once.

    Call `connected` for each new socket, pass every message to `receive`, and after any call send
    what `outgoing` gives. It is not thread-safe.

    Args:
        token: the city's key.
        next_seq: the seq of the first event wanted. None starts after the first welcome.
        epoch: the ledger that `next_seq` counts in, if that is known.
        wire_v: the version to try first.
        max_bytes: the limit on a message, either way. Give the socket the same limit.

    Raises:
        WireError: an argument does not fit the wire, or we do not speak `wire_v`.
    """

    def __init__(
        self,
        token: str | None,
        next_seq: int | None = None,
        epoch: str | None = None,
        wire_v: int = WIRE_V,
        max_bytes: int = MAX_FRAME_BYTES,
    ) -> None:
        self._state = _NEW
        self._hello = hello(token, wire_v)
        self._hello_is_due = False
        self._max_bytes = max_bytes
        self._pending = Pending()
        self._events = EventOrder(
            None if next_seq is None else codec_of(u64).read(next_seq),
            None if epoch is None else codec_of(B3Hash).read(epoch),
        )
        self._page_ask_id: int | None = None

    @property
    def next_seq(self) -> int | None:
        """The seq of the next event. To resume later, save it after handling a call's items."""
        return self._events.next_seq if self._events.has_start else None

    @property
    def epoch(self) -> str | None:
        """The hash of the ledger's first record, once it is known. Save it with `next_seq`."""
        return self._events.epoch

    @property
    def wire_v(self) -> int:
        """The version in use. It changes if the city wants another that we speak."""
        return self._hello.wire_v

    @property
    def closed(self) -> bool:
        """Whether this socket is of no more use. Close it, and call `connected` for the next."""
        return self._state is _CLOSED

    @property
    def caught_up(self) -> bool:
        """Whether it is welcomed, and has delivered every record that the city is known to have."""
        return self._state is _LIVE and not self._events.is_behind

    @property
    def pending(self) -> tuple[Request, ...]:
        """The asks and commands that wait for a reply, oldest first."""
        return self._pending.awaiting_reply()

    def connected(self, token: str | None = None) -> None:
        """Start on a new socket. A `token` replaces the old one, since a city's key can change.

        Raises:
            WireError: `token` is not text.
        """
        if token is not None:
            self._hello = hello(token, self.wire_v)
        self._state, self._hello_is_due, self._page_ask_id = _GREETING, True, None
        self._pending.repeat((Ask, *REPEATABLE_COMMANDS))

    def ask(self, query: Query) -> Ask:
        """Queue a query, and give the `Ask` that its `Replied` will have as `request`.

        Raises:
            WireError: it is no query, or is over `max_bytes`. Nothing is kept.
        """
        ask = Ask(ask_id=self._pending.new_ask_id(), query=query)
        self._pending.add(ask, encode(ask, max_bytes=self._max_bytes))
        return ask

    def command(self, command: Command) -> None:
        """Queue a command, unless it is already pending. One with no `idem` gets no `Replied`.

        Raises:
            WireError: it is over `max_bytes`, or a different pending command has its key.
                Nothing is kept.
            TypeError: it is no command.
        """
        if not isinstance(command, _COMMANDS):
            raise TypeError(f"{type(command).__name__} is not a command")
        self._pending.add(command, encode(command, max_bytes=self._max_bytes))

    def resend(self) -> None:
        """Queue each pending probe, attach and select again. Call it every few seconds.

        A refusal can be lost with its socket, and a city that is starting asks for another try.
        """
        self._pending.repeat(REPEATABLE_COMMANDS)

    def forget(self, request: Request) -> None:
        """Stop waiting for a request, and do not send it if it has not left.

        Some requests never get a reply, so give each a deadline and then call this. The city may
        still carry out a command that has left.

        Raises:
            TypeError: it is neither a command nor an `Ask`, such as the one that `ask` gave.
        """
        if not isinstance(request, (Ask, *_COMMANDS)):
            raise TypeError(f"{type(request).__name__} is not a command or an Ask")
        self._pending.forget(request)

    def outgoing(self) -> list[str]:
        """The text messages to send now, in order. Each is given once, and then counts as sent."""
        if self._state is _GREETING and self._hello_is_due:
            self._hello_is_due = False
            return [encode(self._hello)]
        if self._state is not _LIVE:
            return []
        texts = self._pending.take_due()
        if page := self._events.next_page():
            self._page_ask_id = self._pending.new_ask_id()
            # First, since a city answers in order and events should not wait for a slow ask.
            texts.insert(0, encode(Ask(ask_id=self._page_ask_id, query=page)))
        return texts

    def receive(self, message: Message) -> list[Item]:
        """The items that one message brings, in order: each a `Replied` or a frame.

        Raises:
            WireError: the message can't be read, the handshake failed, or events can't go on in
                order. `next_seq` and `pending` have not moved. Unless `closed` is now true, the
                socket is still good.
            RuntimeError: `connected` was never called.
            TypeError: it is neither text nor bytes.
        """
        if self._state is not _LIVE or not isinstance(message, str):
            return self._receive_unusual(message)
        try:
            frame: ServerFrame = SERVER.decode(message, self._max_bytes)
        except WireError as error:
            unreadable = error
        else:
            # Nearly all frames are one of these, and `type` is quicker than `match` on a model.
            if type(frame) is Delta:
                return [frame]
            if type(frame) is EventRecord:
                return self._deliver(self._events.take_live(frame, len(message)))
            return self._take_frame(frame, message)
        return self._take_unreadable(message, unreadable)

    def _receive_unusual(self, message: Message) -> list[Item]:
        """Any message but text on a live socket."""
        if self._state is _NEW:
            raise RuntimeError("call connected() when a socket opens, before receive()")
        if self._state is _CLOSED:
            return []
        self._check_size(message)
        return self._take_first(message) if isinstance(message, str) else []

    def _check_size(self, message: Message) -> None:
        if byte_length(message) > self._max_bytes:
            self._state = _CLOSED
            raise mismatch("read a message", "", too_large(self._max_bytes))

    def _take_first(self, message: str) -> list[Item]:
        self._state = _CLOSED  # Unless every check below passes.
        frame = decode_server(message, max_bytes=self._max_bytes)
        if isinstance(frame, Refusal):
            if (wire_v := version_wanted(frame)) and wire_v != self.wire_v:
                self._hello = hello(self._hello.token, wire_v)
                return []
            frame = _without_token(frame, self._hello.token)
        check_handshake(frame, self.wire_v)
        assert isinstance(frame, Welcome)
        self._events.resume(frame)
        self._state = _LIVE
        return [frame]

    def _take_frame(self, frame: ServerFrame, message: str) -> list[Item]:
        match frame:
            case Answered():
                return self._take_answer(frame.ask_id, frame.outcome, frame.as_of, message)
            case Lagged():
                self._events.note_record(frame.to)
                return []
            case Accepted(idem=key) | Refusal(request=key) if self._is_ended_by(key, frame):
                return [Replied(self._pending.remove(key), frame)]
        return [frame]

    def _is_ended_by(self, key: str | None, reply: Accepted | Refusal) -> bool:
        command = self._pending.get(key)
        if isinstance(reply, Refusal) and reply.code is ErrorCode.E_HISTORY_UNPROVEN:
            # The city is starting and will take a repeat, so this ends only what we never repeat.
            return isinstance(command, OtherCommand)
        return command is not None

    def _take_unreadable(self, message: str, error: WireError) -> list[Item]:
        """An answer that we can't read still ends its ask. Any other such message is an error."""
        self._check_size(message)
        ask_id = _ask_id_in(message)
        if ask_id is None:
            raise error
        return self._take_answer(ask_id, error.refusal, None, message)

    def _take_answer(
        self, ask_id: int, outcome: Outcome, as_of: int | None, message: str
    ) -> list[Item]:
        if ask_id == self._page_ask_id:
            is_small = 4 * byte_length(message) < self._max_bytes
            self._state = _CLOSED  # Unless the page is good.
            events = self._events.take_page(outcome, is_small)
            self._state, self._page_ask_id = _LIVE, None
            return self._deliver(events)
        if ask_id in self._pending.entries:
            return [Replied(self._pending.remove(ask_id), outcome, as_of)]
        return []

    def _deliver(self, events: list[EventRecord]) -> list[Item]:
        """The events, each followed by the end of the command that caused it, if that is ours."""
        waiting = self._pending.entries
        items: list[Item] = []
        for event in events:
            items.append(event)
            # Quicker than `event.idem`, which checks the key's form. Ours are all well formed.
            if waiting and (key := text_at(event.data, "idem")) in waiting:
                items.append(Replied(self._pending.remove(key), event))
        return items


def _ask_id_in(message: str) -> int | None:
    """The `ask_id` of an `answered`, whatever the rest of it holds."""
    # Python's own parser gets past what the wire's refuses, such as a lone surrogate or NaN.
    with suppress(ValueError, RecursionError):
        match frame := json.loads(message):
            case {"answered": {"ask_id": ask_id}} if len(frame) == 1:
                return int(codec_of(u32).read(ask_id))
    return None


def _without_token(refusal: Refusal, token: str | None) -> Refusal:
    """The text of a refused hello goes into an error, and the city may have quoted the token."""
    if not token:
        return refusal
    # As a whole word, or a short token would be found in the middle of other words.
    quoted = re.compile(rf"(?<!\w){re.escape(token)}(?!\w)")
    texts = {"action": refusal.action, "subject": refusal.subject, "recovery": refusal.recovery}
    return refusal.model_copy(update={k: quoted.sub("<hidden>", v) for k, v in texts.items()})
