"""Nesting, measured on JSON text that need not parse."""

import re
from collections.abc import Iterator

# The closing quote is optional, so that a string which never ends is scanned once.
_strings_and_brackets = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])').findall
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1, "": 0}


def depth_steps(text: str) -> Iterator[int]:
    """1 for each bracket that opens, -1 for each that closes, and 0 for each string."""
    return map(_STEP.__getitem__, _strings_and_brackets(text))
