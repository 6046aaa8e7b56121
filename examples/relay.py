"""Passes a provider's answer on in whole events, so nobody gets half of one, or its error."""

import re
from collections.abc import Callable

import httpx
from provider import check_size

from sprawl_wire import rules

BLANK_LINE = (b"\n\n", b"\r\r", b"\n\r\n")
starts_as_json = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{").match
has_data = re.compile(rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])data:").search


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
                    if has_data(self._held):  # With none, it only keeps the connection alive.
                        self.flush()
                    self._held.clear()

    def flush(self) -> None:
        """Pass on what is held."""
        for line in self._held.lstrip().splitlines():
            self.has_begun = True
            self._show(line.decode("utf-8-sig", "replace"))
        self._held.clear()
