"""Finds the bad frames in a file that someone captured or typed, in constant memory."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, TextIO

import orjson

from ._codec import MAX_FRAME_BYTES, Codec, codec_of
from ._codec.codec import not_json, too_large
from ._codec.shapes import Union
from .errors import WireError
from .frames.events import EventRecord
from .framing import CLIENT, SERVER

_LEDGER_LINE = codec_of(EventRecord)
_SIDE_OF_TAG = {
    arm.tag: side
    for side in (CLIENT, SERVER)
    if isinstance(side.shape, Union)
    for arm in side.shape.arms
}
_LEDGER_KEYS = frozenset({"v", "seq", "prev", "kind"})
_STARTS_A_FRAME = re.compile(rf'\{{\s*"(?:{"|".join([*_SIDE_OF_TAG, "v"])})"').match
_WHITE_SPACE = " \t\r\n"


class BadFrame(NamedTuple):
    line: int
    pointer: str
    cause: str


def bad_frames(stream: TextIO, side: Codec | None) -> Iterator[BadFrame | None]:
    """For each frame or ledger line, what is wrong with it, or None."""
    for line, value in _documents(stream):
        if isinstance(value, BadFrame):
            yield value
        elif (codec := _codec_for(value, side)) is None:
            tags = ", ".join(_SIDE_OF_TAG)
            yield BadFrame(line, "", f"expected a ledger line, or exactly one of the tags {tags}")
        else:
            try:
                codec.read_parsed(value)
            except WireError as error:
                yield BadFrame(line, error.path, error.cause)
            else:
                yield None


def _codec_for(value: Any, side: Codec | None) -> Codec | None:
    if type(value) is not dict:
        return side
    if len(value) > 1 and side is not CLIENT and not _LEDGER_KEYS.isdisjoint(value):
        return _LEDGER_LINE
    return side or _SIDE_OF_TAG.get(next(iter(value), ""))


def _documents(stream: TextIO) -> Iterator[tuple[int, Any]]:
    """Each JSON document and the line that it starts on, or a `BadFrame` in its place.

    A line that does not parse is held, with those after it, until another frame starts.
    """
    held: list[str] = []
    start = size = 0
    last = ""
    for number, line in enumerate(_lines(stream), 1):
        if held and (line is None or size > MAX_FRAME_BYTES or _starts_anew(line, last)):
            yield from _release(start, held)
            held = []
        if line is None:
            yield number, BadFrame(number, "", too_large(MAX_FRAME_BYTES))
        elif held:
            held.append(line)
            size += len(line)
            last = line.rstrip(_WHITE_SPACE) or last
        else:
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError:
                if last := line.rstrip(_WHITE_SPACE):
                    held, start, size = [line], number, len(line)
    yield from _release(start, held)


def _starts_anew(line: str, before: str) -> bool:
    if line.rstrip(_WHITE_SPACE) == "{":
        return not before.endswith(("[", ",", ":"))
    return _STARTS_A_FRAME(line) is not None


def _release(start: int, held: list[str]) -> Iterator[tuple[int, Any]]:
    """Held lines are one frame over several lines if they parse or look like one."""
    text = "".join(held).rstrip(_WHITE_SPACE)
    if _is_too_large(text):
        yield start, BadFrame(start, "", too_large(MAX_FRAME_BYTES))
        return
    whole = _parse(start, text)
    laid_out = re.match(r"\s*(?:[{\[]\s*?\n|[{\[].*\n\s*[ \t]\S)", text)
    if text and (laid_out or not isinstance(whole, BadFrame)):
        yield start, whole
        return
    for number, line in enumerate(held, start):
        if line := line.rstrip(_WHITE_SPACE):
            yield number, _parse(number, line)


def _parse(start: int, text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        return BadFrame(start + error.lineno - 1, "", not_json(error, with_line=False))


def _lines(stream: TextIO) -> Iterator[str | None]:
    """None stands for a line over the limit, which is never held whole."""
    read = partial(stream.readline, MAX_FRAME_BYTES + 1)
    for line in iter(read, ""):
        if len(line) * 4 <= MAX_FRAME_BYTES or not _is_too_large(line.removesuffix("\n")):
            yield line
            continue
        while line and not line.endswith("\n"):
            line = read()
        yield None


def _is_too_large(text: str) -> bool:
    return len(text.encode()) > MAX_FRAME_BYTES
