"""Passes a provider's answer on in whole events, so nobody gets half of one, or its error."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable

import httpx
from provider import check_size, parsed

from sprawl_wire import rules

BLANK_LINE = (b"\n\n", b"\r\r", b"\n\r\n")
starts_as_json = re.compile(rb"\s*(?:\xef\xbb\xbf)?\s*\{").match


class Relay:
    """Relays the body of one send, a line at a time.

    Attributes:
        has_begun: whether part of the answer has been passed on, which can't be taken back.
    """

    def __init__(self, show: Callable[[str], None]) -> None:
        self.has_begun = False
        self._show = show
        self._held = bytearray()

    async def follow(self, answer: httpx.Response, reader: rules.ResponseReader) -> None:
        """Feed `reader`, and pass each event on once `reader` has seen that it is no error.

        The last event, or a whole JSON answer, stays held. Call `flush` if the answer was good.
        """
        async for piece in answer.aiter_bytes():
            for line in piece.splitlines(keepends=True):
                reader.feed(line)
                self._held += line
                if reader.ended:
                    return
                check_size(len(self._held))
                if self._held.endswith(BLANK_LINE) and not starts_as_json(self._held):
                    self.flush()

    def flush(self) -> None:
        """Pass on what is held, unless it only keeps the connection alive or was cut short."""
        held, self._held = bytes(self._held).lstrip(BOM_UTF8 + b" \t\r\n"), bytearray()
        if starts_as_json(held) or is_part_of_the_answer(held):
            self.has_begun = True
            for line in held.splitlines():
                self._show(line.decode(errors="replace"))


def is_part_of_the_answer(event: bytes) -> bool:
    data = b"".join(line[5:] for line in event.splitlines() if line.startswith(b"data:"))
    fields = parsed(data)
    return fields.get("type") != "ping" if isinstance(fields, dict) else data.strip() == b"[DONE]"
