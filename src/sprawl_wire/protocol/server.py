"""The answering side of one socket: it does the handshake, and hands over the requests.

It treats messages as a city does:

    state       a good hello      another hello       a request
    WAITING     given; GREETED    refused; closed     refused; closed
    GREETED     refused           refused             refused
    LIVE        refused           refused             given

`welcome()` leads from GREETED to LIVE. It is a call of its own because only the program knows its
ledger. In every state a binary message is ignored, and text that is no frame is refused.

Unlike a city, it parses no large message until it is LIVE, so a stranger can't make it allocate.
"""

from enum import Enum

from .._codec import MAX_FRAME_BYTES, too_large
from ..errors import WireError, mismatch
from ..frames.envelope import Answered, ClientFrame, Hello, ServerFrame, Welcome
from ..framing import SERVER, Message, byte_length, decode_client, encode
from ..handshake import WIRE_V, schema_hash, welcome

MAX_HELLO_BYTES = 64 * 1024
"""The limit on a message from a client that has not been welcomed."""

_TAKE = "take a message"
_State = Enum("_State", ["WAITING", "GREETED", "LIVE"])
_WAITING, _GREETED, _LIVE = _State


class ServerProtocol:
    """A city's side of one socket, with no I/O.

    Pass every message to `receive`, and after any call send what `outgoing` gives.

    Args:
        token: what a client's hello must hold. An empty one admits nobody.
        wire_v: the one version that it speaks.
        max_bytes: the limit on a message, either way.

    Raises:
        WireError: we do not speak `wire_v`.
        TypeError: `token` is not text.
    """

    def __init__(self, token: str, wire_v: int = WIRE_V, max_bytes: int = MAX_FRAME_BYTES) -> None:
        if not isinstance(token, str):
            raise TypeError(f"a server needs a token as text, not {type(token).__name__}")
        self._token = token
        self._wire_v = wire_v
        self._schema = schema_hash(wire_v)
        self._max_bytes = max_bytes
        self._state = _WAITING
        self._closed = False
        self._outgoing: list[str] = []

    @property
    def closed(self) -> bool:
        """Whether to close the socket, once what `outgoing` gives is sent."""
        return self._closed

    def receive(self, message: Message) -> ClientFrame | None:
        """The frame to act on, or None if there is none. Any refusal is queued, not raised.

        The first frame given is an accepted `Hello`: call `welcome` next.

        Raises:
            TypeError: it is neither text nor bytes.
        """
        size = byte_length(message)
        if self._closed:
            return None
        if self._state is not _LIVE and size > MAX_HELLO_BYTES:
            self._refuse(mismatch(_TAKE, "", f"{too_large(MAX_HELLO_BYTES)} before the welcome"))
            self._closed = True
        elif isinstance(message, str):
            try:
                return self._admit(decode_client(message, max_bytes=self._max_bytes))
            except WireError as error:
                self._refuse(error)
        return None

    def welcome(
        self, *, resume_from: int | None = None, city: str | None = None, epoch: str | None = None
    ) -> None:
        """Queue the welcome. Send the client every event after `resume_from` from now on.

        Args:
            resume_from: the last seq in the ledger, or None if it is empty.
            city: the city's name.
            epoch: the hash of the ledger's first record, or None if it is empty.

        Raises:
            WireError: an argument does not fit the wire.
            RuntimeError: no `Hello` is waiting for its welcome.
        """
        if self._state is not _GREETED:
            raise RuntimeError("call welcome() once, after receive() has given a Hello")
        frame = Welcome(
            wire_v=self._wire_v,
            schema_=self._schema,
            resume_from=resume_from,
            city=city,
            epoch=epoch,
        )
        self._state = _LIVE
        if not self._closed:
            self._outgoing.append(encode(frame))

    def send(self, frame: ServerFrame) -> None:
        """Queue a frame, or drop it if the client is not yet welcomed or is closed.

        An `Answered` over `max_bytes` goes out as that ask's refusal, so the ask still ends.

        Raises:
            WireError: any other frame is over `max_bytes`. Nothing is queued.
            TypeError: it is not a frame that a city sends.
        """
        if type(frame) not in SERVER.classes:
            raise TypeError(f"{type(frame).__name__} is not a frame that a city sends")
        if self._state is not _LIVE or self._closed:
            return
        try:
            text = encode(frame, max_bytes=self._max_bytes)
        except WireError as error:
            if not isinstance(frame, Answered):
                raise
            text = encode(frame.model_copy(update={"outcome": error.refusal}))
        self._outgoing.append(text)

    def outgoing(self) -> list[str]:
        """The text messages to send now, in order. Each is given once."""
        texts, self._outgoing = self._outgoing, []
        return texts

    def _admit(self, frame: ClientFrame) -> ClientFrame:
        if self._state is _WAITING:
            self._closed = True  # Unless the hello is good.
            welcome(frame, self._wire_v, token=self._token)
            self._closed, self._state = False, _GREETED
        elif type(frame) is Hello:
            raise mismatch(_TAKE, "", "this connection has already said hello")
        elif self._state is _GREETED:
            raise mismatch(_TAKE, "", "it came before the welcome")
        return frame

    def _refuse(self, error: WireError) -> None:
        self._outgoing.append(encode(error.refusal))
