"""What a socket hands to either side."""

from typing import TypeAlias

Message: TypeAlias = str | bytes | bytearray | memoryview
"""One whole WebSocket message. Only text holds a frame: a city ignores binary messages."""


def byte_length(message: Message) -> int:
    """The size of a message as it travels. Anything but a message is a `TypeError`."""
    if isinstance(message, str):
        return len(message) if message.isascii() else len(message.encode(errors="surrogatepass"))
    if isinstance(message, bytes | bytearray | memoryview):
        return memoryview(message).nbytes
    raise TypeError(f"a message is str or bytes, not {type(message).__name__}")
