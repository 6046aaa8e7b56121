"""What can be done to JSON text that need not parse."""

import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import TypeAlias, overload

import orjson

JsonText: TypeAlias = str | bytes | bytearray | memoryview

# The closing quote is optional, so that a string which never ends is scanned once.
_strings_and_brackets = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])').findall
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1, "": 0}


def depth_steps(text: str) -> Iterator[int]:
    """1 for each bracket that opens, -1 for each that closes, and 0 for each string."""
    return map(_STEP.__getitem__, _strings_and_brackets(text))


@overload
def without_bom(text: str) -> str: ...
@overload
def without_bom(text: bytes) -> bytes: ...
def without_bom(text: str | bytes) -> str | bytes:
    """Editors put a byte order mark at the start of a file, and JSON allows none."""
    return text.removeprefix("\ufeff") if isinstance(text, str) else text.removeprefix(BOM_UTF8)


def utf8_size(text: JsonText, limit: int = sys.maxsize) -> int:
    """Its size in bytes. Past `limit`, it may be less than the true size."""
    if not isinstance(text, str):
        return memoryview(text).nbytes
    if text.isascii() or len(text) > limit:
        return len(text)
    return len(text.encode(errors="surrogatepass"))


def not_json(error: orjson.JSONDecodeError, with_line: bool = True) -> str:
    """The cause of a failed parse. orjson's `msg` is fixed text; only its `doc` holds the input."""
    if error.doc.startswith("\ufeff"):  # Not every orjson says so.
        return "not JSON: it starts with a byte order mark (BOM)"
    if "UTF-8" in error.msg:
        return "not JSON: it is not UTF-8 text"
    line = f"line {error.lineno}, " if with_line and error.lineno > 1 else ""
    return f"not JSON: {error.msg} at {line}column {error.colno}"
