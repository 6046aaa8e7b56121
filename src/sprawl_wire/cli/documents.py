"""Splits a file into JSON documents, one a line or laid out over several, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import orjson

from .._codec import MAX_FRAME_BYTES, depth_steps, not_json, too_large

_WHITE_SPACE = " \t\r\n"


class Broken(NamedTuple):
    """Stands in for a document that does not parse."""

    cause: str


class NotUtf8(Exception):
    """Its argument is the line's number."""


def documents(stream: BinaryIO, first_keys: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """Each document, and the line on which it starts or breaks.

    `first_keys` are what documents begin with, which is how one is found after a torn line.
    """
    begins_one = re.compile(rf'\{{\s*"(?:{"|".join(first_keys)})"')
    held: _Unfinished | None = None
    for number, data in enumerate(_lines(stream), 1):
        if data is None:
            yield from held.parsed() if held else ()
            yield number, Broken(too_large(MAX_FRAME_BYTES))
            held = None
            continue
        if held is None:
            try:
                yield number, orjson.loads(data)
                continue
            except orjson.JSONDecodeError:
                pass
        line = _decoded(number, data)
        if held and not held.goes_on_with(line, begins_one):
            yield from held.parsed()
            held = None
        if held or line:
            held = held or _Unfinished(number)
            held.add(line, len(data))
            if held.depth <= 0 or held.size > MAX_FRAME_BYTES:
                yield from held.parsed()
                held = None
    yield from held.parsed() if held else ()


class _Unfinished:
    """Lines whose brackets have not closed yet."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.lines: list[str] = []
        self.depth = self.size = 0
        self._last = ""

    def add(self, line: str, size: int) -> None:
        self.lines.append(line)
        self.depth += sum(depth_steps(line))
        self.size += size
        self._last = line or self._last

    def goes_on_with(self, line: str, begins_one: re.Pattern[str]) -> bool:
        text = line.lstrip(_WHITE_SPACE)
        if not text.startswith("{"):
            return True
        if not self._last.endswith(("[", ",", ":")):
            return False  # No object can follow.
        # A refusal is a frame, and also an outcome.
        nested = _indent(line) > _indent(self.lines[0]) or self._last.endswith('"outcome":')
        return nested or not begins_one.match(text)

    def parsed(self) -> list[tuple[int, Any]]:
        if self.size > MAX_FRAME_BYTES:
            return [(self.start, Broken(too_large(MAX_FRAME_BYTES)))]
        first, *rest = self.lines
        whole = _parse(self.start, "\n".join(self.lines).rstrip(_WHITE_SPACE))
        laid_out = first.strip() == "{" or any(_indent(line) > _indent(first) for line in rest)
        if laid_out or not isinstance(whole[1], Broken):
            return [whole]
        # A torn line, and then lines of their own.
        return [_parse(number, line) for number, line in enumerate(self.lines, self.start) if line]


def _parse(start: int, text: str) -> tuple[int, Any]:
    try:
        return start, orjson.loads(text)
    except orjson.JSONDecodeError as error:
        return start + error.lineno - 1, Broken(not_json(error, with_line=False))


def _decoded(number: int, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig").rstrip(_WHITE_SPACE)
    except UnicodeDecodeError:
        raise NotUtf8(number) from None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(_WHITE_SPACE))


def _lines(stream: BinaryIO) -> Iterator[bytes | None]:
    """None stands for a line over the limit, which is never held whole."""
    read = partial(stream.readline, MAX_FRAME_BYTES + len(b"\r\n"))
    for line in iter(read, b""):
        if len(line) <= MAX_FRAME_BYTES or len(line.rstrip(b"\r\n")) <= MAX_FRAME_BYTES:
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = read()
        yield None
