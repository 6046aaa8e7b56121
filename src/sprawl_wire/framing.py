"""Whole frames to text and back."""

import orjson

from ._codec import MAX_FRAME_BYTES, JsonText, codec_of, too_large, wire_form
from .errors import ErrorCode, WireError
from .frames.envelope import ClientFrame, ServerFrame

CLIENT = codec_of(ClientFrame)
SERVER = codec_of(ServerFrame)
_WIRE_FORMS = {cls: cls.__layout__.wire_getter() for cls in CLIENT.classes | SERVER.classes}


def encode(frame: ClientFrame | ServerFrame, *, max_bytes: int = MAX_FRAME_BYTES) -> str:
    """The frame as serde writes it. Send it as it is: a city ignores binary messages."""
    return _write(frame, max_bytes).decode()


def encode_bytes(frame: ClientFrame | ServerFrame, *, max_bytes: int = MAX_FRAME_BYTES) -> bytes:
    """The frame in UTF-8, for files and hashes. Most WebSocket libraries send bytes as binary."""
    return _write(frame, max_bytes)


def decode_client(message: JsonText, *, max_bytes: int = MAX_FRAME_BYTES) -> ClientFrame:
    """Read a frame that a client sent, or raise `WireError`."""
    frame: ClientFrame = CLIENT.decode(message, max_bytes)
    return frame


def decode_server(message: JsonText, *, max_bytes: int = MAX_FRAME_BYTES) -> ServerFrame:
    """Read a frame that a city sent, or raise `WireError`."""
    frame: ServerFrame = SERVER.decode(message, max_bytes)
    return frame


def _write(frame: object, max_bytes: int) -> bytes:
    form_of = _WIRE_FORMS.get(type(frame))
    if form_of is None:
        raise TypeError(
            f"{type(frame).__name__} is not a whole frame: "
            "a query goes in an Ask, an answer in an Answered and an increment in a Delta"
        )
    data = orjson.dumps(form_of(frame), wire_form)
    if len(data) > max_bytes:
        action = f"write {type(frame).__name__}"
        raise WireError(ErrorCode.E_WIRE_MISMATCH, action, "", too_large(max_bytes))
    return data
