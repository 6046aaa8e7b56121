"""Reads a provider's response, streamed or whole, for its usage or its failure.

The first byte after any white space tells the two forms apart:

    {           one JSON answer     held until `finish`, and then read as if it were one event
    any other   a stream of events  each is read as it arrives, and only its facts are kept

Providers put the same facts in different places of an event, so `_take` looks in all of them.
"""

from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import Any

from ..._codec import codec_of
from ...errors import WireError
from ...frames.payloads.calls import StopReason, Usage
from ...frames.refusal import Refusal, Retry
from ...frames.scalars import DialectKind
from .event_stream import MAX_BYTES, EventStream, TooLarge, joined
from .failures import Verdict, parse_leniently, reported_failure, transport_failure
from .usage import USAGE_KEYS, read_usage

_SLICE_BYTES = 64 * 1024  # A larger piece is read in slices, so that it is never copied whole.
_START_BYTES = len(b"event:")
_SKIPPED_AT_THE_START = BOM_UTF8 + b" \t\r\n\f\v"
_UNREADABLE = Verdict("unreadable", Retry.NO, "Check the base URL and the dialect.")
_INNER_PLACES = ("message", "delta", "response", "x_groq")
_LAST_EVENTS = ("message_stop", "response.completed", "response.incomplete")
_LIST_OF_AN_ANSWER = {
    DialectKind.ANTHROPIC: "content",
    DialectKind.OPEN_AI: "choices",
    DialectKind.OPEN_AI_RESPONSES: "output",
}
_STOPS = {
    **dict.fromkeys(["stop", "end_turn", "stop_sequence"], StopReason.END_TURN),
    **dict.fromkeys(["tool_calls", "tool_use"], StopReason.TOOL_USE),
    **dict.fromkeys(["length", "max_tokens"], StopReason.MAX_TOKENS),
}


@dataclass(frozen=True, slots=True)
class Completion:
    """A model answered."""

    usage: Usage | None
    """None if the provider reported no usage, or one that can't be read."""
    stop: StopReason | None
    """None if it gave no reason, or another one, such as a content filter."""


class ResponseReader:
    """Reads the body of one 2xx response. `feed` it each piece, and then call `finish`.

    Attributes:
        ended: whether the outcome is decided, by an error or by a stream's last event. All that
            follows is ignored, so the caller can stop reading.
    """

    def __init__(self, face: DialectKind) -> None:
        self.ended = False
        self._face: DialectKind = codec_of(DialectKind).read(face)
        self._is_responses = self._face is DialectKind.OPEN_AI_RESPONSES
        self._start = b""  # The first few bytes, which say what kind of body this is.
        self._is_stream = True
        self._answer = bytearray()
        self._stream = EventStream()
        self._has_event = self._is_complete = self._called_a_function = False
        self._usage: dict[str, Any] = {}
        self._stop: StopReason | None = None
        self._failure: Refusal | None = None

    def feed(self, data: bytes | bytearray | memoryview) -> None:
        """Read the next piece of the body. It may be cut anywhere, and nothing in it raises."""
        if type(data) is not bytes or len(data) > _SLICE_BYTES:
            view = memoryview(data)
            for start in range(0, len(view), _SLICE_BYTES):
                self.feed(bytes(view[start : start + _SLICE_BYTES]))
            return
        if len(self._start) < _START_BYTES:
            data = data if self._start else data.lstrip(_SKIPPED_AT_THE_START)
            self._start += data[:_START_BYTES]
            self._is_stream = not self._start.startswith(b"{")
        if self.ended or not data:
            return
        try:
            if not self._is_stream:
                self._answer = joined(self._answer, data)
                return
            for name, event in self._stream.feed(data):
                self._take(parse_leniently(event), name, event)
                if self.ended:
                    return
        except TooLarge:
            self._fail(_UNREADABLE.refusal(f"an answer or an event of over {MAX_BYTES} bytes"))

    def finish(self) -> Completion | Refusal:
        """What the body came to. A `Refusal` is for `Attempts.after`, and may have been billed."""
        if not self.ended:
            self._read_to_the_end()
        if self._failure or not self._is_complete:
            return self._failure or transport_failure("cut")
        try:
            return Completion(read_usage(self._face, self._usage), self._stop)
        except WireError:  # The answer is still good.
            return Completion(None, self._stop)

    def _read_to_the_end(self) -> None:
        if not self._is_stream:
            answer, key = parse_leniently(self._answer), _LIST_OF_AN_ANSWER[self._face]
            self._take(answer)
            self._is_complete = is_readable = type(_get(answer, key)) is list
        else:
            may_be_a_stream = not self._start or self._start.startswith((b":", b"event:"))
            self.feed(b"\n\n")  # The last event may lack its blank line.
            is_readable = self._has_event or may_be_a_stream
        if not is_readable:
            self._fail(_UNREADABLE.refusal("a response that is no answer in this dialect"))
        self.ended = True

    def _take(self, event: Any, name: bytes = b"", data: bytes | bytearray = b"") -> None:
        """Keep the facts of one event, or of a whole answer. A stream's time is spent here."""
        if type(event) is not dict:
            event = {}
            if data.strip() == b"[DONE]":
                self.ended, self._is_complete = True, self._has_event
        self._has_event = True
        choices, kind, reason = event.get("choices"), event.get("type"), None
        places = [choices[0]] if choices and type(choices) is list else []
        for key in _INNER_PLACES:
            if key in event:
                places.append(event[key])
        places.append(event)
        for place in places:
            if type(place) is not dict:
                continue
            if error := place.get("error"):
                self._fail(reported_failure(error))
            if (usage := place.get("usage")) and type(usage) is dict:
                for key in USAGE_KEYS.intersection(usage):
                    if usage[key] is not None:
                        self._usage[key] = usage[key]
            # In this order, since vLLM's `stop_reason` is the token that it stopped at.
            reason = place.get("finish_reason") or place.get("stop_reason") or reason

        if kind == "error" or name == b"error":
            self._fail(reported_failure(event))
        elif kind == "response.failed" or reason == "error":
            self._fail(reported_failure(None))
        elif kind and kind in _LAST_EVENTS:
            self.ended = self._is_complete = True
        if reason:
            self._is_complete = True
            self._stop = _STOPS.get(reason) if type(reason) is str else None
        if self._is_responses:
            self._take_status(event)

    def _take_status(self, event: dict[str, Any]) -> None:
        """The responses dialect gives no reason to stop, so we work one out."""
        if "item" in event and _get(event["item"], "type") == "function_call":
            self._called_a_function = True
        response = event.get("response") or event
        if type(response) is not dict:
            return
        if response.get("status") == "completed":
            items = output if type(output := response.get("output")) is list else []
            self._called_a_function |= any(_get(item, "type") == "function_call" for item in items)
            self._stop = StopReason.TOOL_USE if self._called_a_function else StopReason.END_TURN
        elif details := response.get("incomplete_details"):
            at_ceiling = _get(details, "reason") == "max_output_tokens"
            self._stop = StopReason.MAX_TOKENS if at_ceiling else None

    def _fail(self, failure: Refusal) -> None:
        """The first failure decides."""
        self.ended, self._failure = True, self._failure or failure


def _get(value: object, key: str) -> Any:
    return value.get(key) if type(value) is dict else None
