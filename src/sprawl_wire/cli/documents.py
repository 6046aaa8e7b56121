"""Splits a file of frames into JSON documents.

Each line that begins with `{` starts a new piece, so a torn frame does not spoil the next. A piece
is usually one document, and otherwise the `json` module finds where each of its documents ends.
An array of frames is all one piece, and its items are the documents.
"""

import json
import re
from codecs import utf_8_decode
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from .._codec import not_json, too_large, without_bom
from .command import CannotRun, Finding
from .files import LONGEST_PIECE

_raw_decode = json.JSONDecoder().raw_decode
_blank_lines = re.compile(r"(?:[ \t]*+[\r\n])*+").match
_array_start = re.compile(r"\s*\[\s*", re.ASCII).match
_comma_or_array_end = re.compile(r"\s*(?:,\s*+(?!\Z)|\]\s*\Z)", re.ASCII).match


class Document(NamedTuple):
    """What should be one frame or record."""

    line: int
    """Where it starts, or where its JSON breaks."""
    text: bytes = b""
    value: Any = None
    fault: str | None = None
    """Why it does not parse."""


def documents(label: str, lines: Iterable[bytes], is_array: bool) -> Iterator[Document]:
    """Each document in the lines of the file that `label` names."""
    first, piece = 1, bytearray()
    for number, line in enumerate(map(without_bom, lines), 1):
        if line.startswith(b"{") and not is_array:
            yield from _documents_in(label, first, bytes(piece), is_array)
            first, piece = number, bytearray()
        piece += line
        if len(piece) > LONGEST_PIECE:
            cause = f"{too_large(LONGEST_PIECE)}; use `jq -c` to put each frame on its own line"
            raise Finding(label, first, "(frame)", cause)
    yield from _documents_in(label, first, bytes(piece), is_array)


def _documents_in(label: str, number: int, piece: bytes, is_array: bool) -> Iterator[Document]:
    piece = _without_last_blank_lines(piece)
    if piece.startswith(b"{") and not (whole := _parse(number, piece)).fault:
        yield whole
        return
    try:
        utf_8_decode(piece)  # Unlike `piece.decode()`, this lets a torn line end in a character.
    except UnicodeDecodeError as error:
        number += piece.count(b"\n", 0, error.start)
        raise CannotRun(f"{label}:{number}: not UTF-8; save it as UTF-8") from None
    text, start = piece.decode(errors="replace"), 0
    gap = _array_start(text) if is_array else _blank_lines(text)
    while gap and gap.end() < len(text):
        number += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            end = _raw_decode(text, _past_padding(text, start))[1]
            end = end if is_array else _past_padding(text, end)
            gap = _comma_or_array_end(text, end) if is_array else _blank_lines(text, end)
        except (ValueError, RecursionError):  # The rest is one broken document.
            yield _parse(number, text[start:].encode())
            return
        yield _parse(number, text[start:end].encode())
    if not gap:
        yield Document(number, fault="not JSON: expected a comma or a final ] after this item")


def _without_last_blank_lines(piece: bytes) -> bytes:
    content = piece.rstrip()
    return content + piece[len(content) :].splitlines()[0] if piece != content != b"" else content


def _past_padding(text: str, index: int) -> int:
    """Spaces on a frame's own lines belong to its text, so that `--exact` sees them."""
    while text.startswith((" ", "\t"), index):
        index += 1
    return index


def _parse(number: int, text: bytes) -> Document:
    try:
        return Document(number, text, orjson.loads(text))
    except orjson.JSONDecodeError as error:
        return Document(number + error.lineno - 1, fault=not_json(error, with_line=False))
