"""Cuts bytes into server-sent events, as the HTML standard does, however they arrive in pieces."""

MAX_BYTES = 64 * 1024 * 1024
"""The most that is held of one line, one event or one whole answer."""

_CR, _LF = b"\r\n"


class TooLarge(Exception):
    """Something is over `MAX_BYTES`."""


class EventStream:
    """Holds only the line and the event that are still unfinished."""

    def __init__(self) -> None:
        self._line: bytes | bytearray = b""
        self._ended_in_cr = False
        self._name = b""
        self._data: bytes | bytearray | None = None

    def feed(self, piece: bytes) -> list[tuple[bytes, bytes | bytearray]]:
        """The name and the data of each event that `piece` finishes. `piece` is not empty."""
        lines, last_byte = piece.splitlines(), piece[-1]  # Bytes are cut only at CR, LF and CRLF.
        if self._ended_in_cr and piece[0] == _LF:
            del lines[0]  # This LF is the second half of a CRLF.
        self._ended_in_cr = last_byte == _CR
        unfinished = b"" if last_byte in (_LF, _CR) else lines.pop()
        if self._line and lines:
            lines[0], self._line = bytes(joined(self._line, lines[0])), b""
        if unfinished:
            self._line = joined(self._line, unfinished)

        events, name, data = [], self._name, self._data
        for line in lines:
            if line:
                field, _, value = line.partition(b":")
                if field == b"data":
                    data = value if data is None else joined(data, b"\n" + value)
                elif field == b"event":
                    name = value.strip()
            else:
                if data is not None:
                    events.append((name, data))
                name, data = b"", None
        self._name, self._data = name, data
        return events


def joined(held: bytes | bytearray, more: bytes) -> bytearray:
    """Both as one, or `TooLarge`. It grows in place, so that a long line takes linear time."""
    if len(held) + len(more) > MAX_BYTES:
        raise TooLarge
    whole = held if isinstance(held, bytearray) else bytearray(held)
    whole += more
    return whole
