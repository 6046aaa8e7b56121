"""What can be done to JSON text that need not parse."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import overload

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
