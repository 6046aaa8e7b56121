"""Writes and reads whole frames, and writes a record as a line of a ledger."""

import sys
from typing import Any, NoReturn, TypeAlias

from blake3 import blake3

from ._codec import MAX_FRAME_BYTES, JsonText, codec_of, utf8_size, write
from .frames.envelope import ClientFrame, ServerFrame
from .frames.events import EventRecord

Message: TypeAlias = str | bytes | bytearray | memoryview
"""One whole WebSocket message. Only text holds a frame: a city ignores binary messages."""

CLIENT = codec_of(ClientFrame)
SERVER = codec_of(ServerFrame)
_RECORD = codec_of(EventRecord)
_decode_client, _decode_server = CLIENT.decode, SERVER.decode


class _WireForms(dict[type, Any]):
    """For each class of frame, the function that gives its JSON with its tags."""

    def __missing__(self, cls: type) -> NoReturn:
        raise TypeError(
            f"{cls.__name__} is not a whole frame: "
            "a query goes in an Ask, an answer in an Answered and an increment in a Delta"
        )


_FORMS = _WireForms({cls: cls.__layout__.wire_getter() for cls in CLIENT.classes | SERVER.classes})


def encode(frame: ClientFrame | ServerFrame, *, max_bytes: int = MAX_FRAME_BYTES) -> str:
    """The frame as serde writes it. Send it as it is: a city ignores binary messages.

    Raises:
        WireError: if it is over `max_bytes`.
        TypeError: if it is only a part of a frame, such as a query.
    """
    return write(frame, _FORMS[type(frame)](frame), max_bytes).decode()


def encode_bytes(frame: ClientFrame | ServerFrame, *, max_bytes: int = MAX_FRAME_BYTES) -> bytes:
    """The frame in UTF-8, for files and hashes. Do not send it: a city ignores binary messages."""
    return write(frame, _FORMS[type(frame)](frame), max_bytes)


def decode_client(message: JsonText, *, max_bytes: int = MAX_FRAME_BYTES) -> ClientFrame:
    """Read a frame that a client sent.

    Raises:
        WireError: if it is no such frame, or is over `max_bytes`.
    """
    frame: ClientFrame = _decode_client(message, max_bytes)
    return frame


def decode_server(message: JsonText, *, max_bytes: int = MAX_FRAME_BYTES) -> ServerFrame:
    """Read a frame that a city sent.

    Raises:
        WireError: if it is no such frame, or is over `max_bytes`.
    """
    frame: ServerFrame = _decode_server(message, max_bytes)
    return frame


def byte_length(message: Message) -> int:
    """The size of a message as it travels. Anything but a message is a `TypeError`."""
    if not isinstance(message, Message):
        raise TypeError(f"a message is str or bytes, not {type(message).__name__}")
    return utf8_size(message)


def line_of(event: EventRecord) -> bytes:
    """A record's canonical bytes. A frame's size limit does not hold for a city's ledger."""
    return _RECORD.encode(event, sys.maxsize)


def hash_of(event: EventRecord) -> str:
    """The hash that the next record has as `prev`. The first record's hash is the epoch."""
    return blake3(line_of(event)).hexdigest()
