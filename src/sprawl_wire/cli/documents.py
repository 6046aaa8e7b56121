"""Splits a file into JSON documents, in linear time and bounded memory.

A document is one line, several lines, or an item of an array. Lines are held until their brackets
close. A torn line never closes its own, so held lines that do not parse are split again wherever
a line starts as a frame does.
"""

import re
from codecs import utf_8_decode
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import orjson

from .._codec import MAX_FRAME_BYTES, depth_steps, not_json, too_large, without_bom
from .files import LONGEST_PIECE

_Pieces: TypeAlias = Iterator[tuple[int, bytes]]
"""Lines, or parts of very long ones, each with its line's number."""

_starts_array = re.compile(rb"\s*\[\s*(?:\{|\Z)").match
# A string that lacks its closing quote ends with its line, so that it is scanned only once.
_STRING = rb'"(?:[^"\\\n]++|\\.)*+(?:"|\\?\n)'
# Finds the next bracket or comma. It stops early at a string that the text so far does not finish.
_next_mark = re.compile(rb'(?:[^"\[\]{},]++|%s)*+([\[\]{},]?)' % _STRING).match
_DEPTH_STEP = {b"[": 1, b"{": 1, b"]": -1, b"}": -1, b",": 0}


class Document(NamedTuple):
    """What should be one frame or record."""

    line: int
    """Where it starts, or where its JSON breaks."""
    text: bytes = b""
    value: Any = None
    fault: str | None = None
    """Why it does not parse."""


class NotUtf8(Exception):
    """The file has a line that is not UTF-8. The error's text is that line's number."""


def documents(file: Iterable[bytes], first_keys: Iterable[str]) -> Iterator[Document]:
    """`first_keys` are what documents begin with, which is how one is found after a torn line."""
    frame_start = re.compile(rb'^([ \t]*+)\{\s*+"(?:%s)"' % "|".join(first_keys).encode(), re.M)
    pieces = _numbered(file)
    held: _HeldLines | None = None
    for number, piece in pieces:
        line = without_bom(piece).rstrip(b"\r\n")
        if held and not held.takes(line):
            yield from held.documents(frame_start)
            held = None
        if held is None:
            if _starts_array(line):
                yield from _array_items(number, piece, pieces)
                continue
            if not line.strip():
                continue
            document = _parse(number, line)
            if not document.fault or len(line) > MAX_FRAME_BYTES:
                yield document
                # Skip the rest of a line that was too long to read at once.
                while len(piece) == LONGEST_PIECE and not piece.endswith(b"\n"):
                    _, piece = next(pieces, (0, b""))
                continue
            held = _HeldLines(number)
        held.add(line, _decoded(number, line))
        if held.depth <= 0 or len(held.text) > MAX_FRAME_BYTES:
            yield from held.documents(frame_start)
            held = None
    if held:
        yield from held.documents(frame_start)


class _HeldLines:
    """Lines whose brackets have not closed yet."""

    def __init__(self, first_line: int) -> None:
        self.first_line = first_line
        self.text = bytearray()
        self.depth = 0
        self._awaits_value = False

    def takes(self, line: bytes) -> bool:
        """Whether `line` can go on from these. An object can only where a value is due."""
        starts_object = line.lstrip().startswith(b"{")
        return len(line) <= MAX_FRAME_BYTES and (self._awaits_value or not starts_object)

    def add(self, line: bytes, decoded: str) -> None:
        self.text += line + b"\n"
        self.depth += sum(depth_steps(decoded))
        if line := line.rstrip():
            self._awaits_value = line.endswith((b"[", b",", b":"))

    def documents(self, frame_start: re.Pattern[bytes]) -> Iterator[Document]:
        """These lines as one document, or if that fails, split wherever a frame starts."""
        text = bytes(self.text).rstrip()
        whole = _parse(self.first_line, text)
        if not whole.fault:
            yield whole
            return
        # A nested object can start as a frame does, so an indented one must also be whole.
        margin, found = _indent(text), list(frame_start.finditer(text))
        starts = {0, *(start.start() for start in found if len(start[1]) <= margin)}
        if found and not _parse(0, text[found[-1].start() :]).fault:
            starts.add(found[-1].start())
        number = self.first_line
        for start, end in pairwise([*sorted(starts), len(text)]):
            yield from _as_one_or_by_line(number, text[start:end].rstrip())
            number += text.count(b"\n", start, end)


def _as_one_or_by_line(number: int, text: bytes) -> list[Document]:
    whole, (first, *rest) = _parse(number, text), text.split(b"\n")
    margin = _indent(first)
    if not whole.fault or first.strip() == b"{" or any(_indent(line) > margin for line in rest):
        return [whole]
    # It is not pretty-printed, so it is a torn line, and each line after it stands alone.
    return [_parse(n, line) for n, line in enumerate([first, *rest], number) if line.strip()]


def _array_items(number: int, piece: bytes, pieces: _Pieces) -> Iterator[Document]:
    """The items of the array that opens in `piece`. It takes no piece after the array's last."""
    text = bytearray(piece)
    start = scanned = text.index(b"[") + 1
    depth = 1
    while depth:
        found = _next_mark(text, scanned)
        assert found  # The pattern matches empty text too.
        scanned, mark = found.end(), bytes(found[1])
        if mark:
            depth += _DEPTH_STEP[mark]
            if depth == 0 or (depth == 1 and mark == b","):
                yield _parse_item(number, bytes(text[start : scanned - 1]))
                number += text.count(b"\n", start, scanned)
                start = scanned
            continue
        del text[:start]
        scanned, start = scanned - start, 0
        if len(text) > MAX_FRAME_BYTES or not (more := next(pieces, None)):
            if text.strip():
                item = _parse_item(number, bytes(text))
                yield item
                if item.fault:
                    return
            yield Document(number, fault="not JSON: the array is not closed")
            return
        text += more[1]
    if mark != b"]" or text[start:].strip():
        yield Document(number, fault="not JSON: expected the array's ] and the end of the line")


def _parse_item(number: int, text: bytes) -> Document:
    item = text.lstrip()
    number += text.count(b"\n", 0, len(text) - len(item))
    if not item:
        return Document(number, fault="not JSON: expected a frame in this array")
    document = _parse(number, item.rstrip())
    if document.fault and len(item) <= MAX_FRAME_BYTES:
        for line_number, line in enumerate(item.split(b"\n"), number):
            _decoded(line_number, line)
    return document


def _parse(number: int, text: bytes) -> Document:
    if len(text) > MAX_FRAME_BYTES:
        return Document(number, fault=too_large(MAX_FRAME_BYTES))
    try:
        return Document(number, text, orjson.loads(text))
    except orjson.JSONDecodeError as error:
        return Document(number + error.lineno - 1, fault=not_json(error, with_line=False))


def _numbered(file: Iterable[bytes]) -> _Pieces:
    number = 1
    for piece in file:
        yield number, piece
        number += piece.endswith(b"\n")


def _decoded(number: int, line: bytes) -> str:
    """The line as text, or `NotUtf8`."""
    try:
        # Unlike `line.decode()`, this lets a line end inside a character, as a torn one may.
        return utf_8_decode(line)[0]
    except UnicodeDecodeError:
        raise NotUtf8(number) from None


def _indent(text: bytes) -> int:
    return len(text) - len(text.lstrip(b" \t"))
