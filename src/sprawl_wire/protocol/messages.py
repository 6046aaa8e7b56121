"""What a socket hands to either side."""

from typing import TypeAlias

from .._codec import utf8_size

Message: TypeAlias = str | bytes | bytearray | memoryview
"""One whole WebSocket message. Only text holds a frame: a city ignores binary messages."""


def byte_length(message: Message) -> int:
    """The size of a message as it travels. Anything but a message is a `TypeError`."""
    if not isinstance(message, Message):
        raise TypeError(f"a message is str or bytes, not {type(message).__name__}")
    return utf8_size(message)
