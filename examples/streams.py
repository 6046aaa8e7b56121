"""Follows a streamed answer in any of the three dialects, to its end and its usage."""

import codecs
import io
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

import httpx
from provider import Failed, check_size, hopeless, parsed

import sprawl_wire as sw
from sprawl_wire import rules

LAST_EVENTS = ("message_stop", "response.completed", "response.incomplete")
ERROR_EVENTS = ("error", "response.failed")


async def read_stream(
    answer: httpx.Response, face: sw.DialectKind, relay: Callable[[str], None]
) -> rules.Usage | None:
    """Give each line to `relay`, and then the call's usage, if the provider reports it.

    Raises:
        Failed: if the stream sends an error event, or ends before the answer does.
    """
    progress = Progress()
    async with aclosing(lines_of(answer)) as lines:
        async for line in lines:
            relay(line)
            progress.take(line)
            if progress.closed:
                break
    progress.take("")  # The last event may lack its blank line.
    if progress.complete:
        return rules.read_usage(face, progress.usage) if progress.usage else None
    if progress.events or "event-stream" in answer.headers.get("content-type", ""):
        raise Failed(rules.transport_failure("cut"))
    raise hopeless("the answer is not a stream of events", "Check the base URL.")


async def lines_of(answer: httpx.Response) -> AsyncGenerator[str, None]:
    """Cut at CR, LF and CRLF only. httpx's `aiter_lines` also cuts at U+2028, U+2029 and U+0085."""
    utf8 = codecs.getincrementaldecoder("utf-8-sig")("replace")
    decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
    line = io.StringIO()
    async for chunk in answer.aiter_bytes():
        *endings, rest = decoder.decode(chunk).split("\n")
        for ending in endings:
            yield line.getvalue() + ending
            line = io.StringIO()
        line.write(rest)
        check_size(line.tell())
    if last := line.getvalue() + decoder.decode(b"", final=True):
        yield last.removesuffix("\n")


class Progress:
    """What the server-sent events have said so far."""

    def __init__(self) -> None:
        self.events = 0
        self.usage: dict[str, Any] = {}
        self.complete = False  # The model has finished, though its usage may still follow.
        self.closed = False  # The last event has come.
        self._name, self._data = "", io.StringIO()

    def take(self, line: str) -> None:
        field, _, value = line.partition(":")
        if field == "event":
            self._name = value.strip()
        elif field == "data":
            self._data.write(f"{value}\n")
            check_size(self._data.tell())
        elif not line:
            if data := self._data.getvalue().strip():
                self._take_event(self._name, data)
            self._name, self._data = "", io.StringIO()

    def _take_event(self, name: str, data: str) -> None:
        self.events += 1
        event = as_object(parsed(data))
        name = event.get("type") or name
        if name in ERROR_EVENTS or event.get("error"):
            raise Failed(rules.transport_failure("cut"))
        # Chat has it at the top. Messages starts it in `message` and updates it at the top, key by
        # key. Responses has it in `response`.
        for holder in (event.get("message"), event.get("response"), event):
            usage = as_object(as_object(holder).get("usage"))
            self.usage |= {key: count for key, count in usage.items() if count is not None}
        if data == "[DONE]" or name in LAST_EVENTS:
            self.complete = self.closed = True
        elif isinstance(choices := event.get("choices"), list):  # Not every server sends [DONE].
            self.complete |= any(as_object(choice).get("finish_reason") for choice in choices)


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
