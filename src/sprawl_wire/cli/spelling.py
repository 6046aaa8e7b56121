"""Finds what a frame's text says that reading it would drop without a word."""

import json
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import zip_longest
from typing import Any, TypeAlias

import orjson

from .._codec import shapes

Fault: TypeAlias = tuple[str, str]
"""A JSON pointer, and what is wrong there."""


class _Object(dict[str, Any]):
    """A JSON object that knows a key which it was given twice, if there is one."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated: str | None = None
        if len(self) < len(pairs):
            [(self.repeated, _)] = Counter(key for key, _ in pairs).most_common(1)


_parse = json.JSONDecoder(object_pairs_hook=_Object).decode


def spelling_fault(
    text: bytes, value: Any, written: bytes, shape: shapes.Shape, exact: bool
) -> Fault | None:
    """A key of `text` that reading drops, or if `exact`, any difference from `written`.

    `value` is the parsed text, which fits `shape`, and `written` is how we write what we read.
    """
    if text == written:
        return None
    fault = None
    if not _differs_only_in_layout(text, value, written):
        try:
            fault = next(_dropped_keys(_parse(text.decode()), shape, ""), None)
        except RecursionError:
            fault = "", "nested too deep under an unknown or repeated key"
    if fault or not exact:
        return fault
    byte = next(n for n, (a, b) in enumerate(zip_longest(text, written), 1) if a != b)
    return "", f"not exactly as sprawl-wire writes it, from its byte {byte} on"


def _differs_only_in_layout(text: bytes, value: Any, written: bytes) -> bool:
    """A quick proof that no key was dropped, for text that only has other spaces and escapes."""
    # The parser hides a repeated key, but `text` then has more quotes than `written`. A quote that
    # is spelled as an escape could make up the difference.
    if text.count(b'"') != written.count(b'"') or rb"\u0022" in text:
        return False
    try:
        return orjson.dumps(value) == written
    except orjson.JSONEncodeError:  # Too deep to write.
        return False


def _dropped_keys(value: Any, shape: shapes.Shape, pointer: str) -> Iterator[Fault]:
    if not isinstance(value, dict | list):
        return
    inside: dict[str, Any]
    match shapes.unwrapped(shape):
        case shapes.Struct(fields=fields):
            inside = {field.key: field.shape for field in fields}
        case shapes.Union(variants=variants):
            inside = {variant.tag: variant.body for variant in variants}
        case shapes.ListOf(item):
            for index, row in enumerate(value):
                yield from _dropped_keys(row, item, f"{pointer}/{index}")
            return
        case shapes.Json():
            if _repeats_a_key(value):
                yield pointer, "a key is given twice in here"
            return
        case _:
            return
    assert isinstance(value, _Object)
    for key, part in value.items():
        if key not in inside:
            yield _unknown_key(pointer, key, list(inside))
        elif key == value.repeated:
            yield f"{pointer}/{key}", "this key is given twice"
        else:
            yield from _dropped_keys(part, inside[key], f"{pointer}/{key}")


def _repeats_a_key(value: Any) -> bool:
    if isinstance(value, _Object):
        return value.repeated is not None or any(map(_repeats_a_key, value.values()))
    return isinstance(value, list) and any(map(_repeats_a_key, value))


def _unknown_key(pointer: str, key: str, known: list[str]) -> Fault:
    # A key could be a pasted secret, so it is shown only if it is nearly one of ours.
    if key.isidentifier() and (meant := get_close_matches(key.lower()[:80], known, 1, 0.8)):
        return f"{pointer}/{key}", f"an unknown key; did you mean {meant[0]}?"
    return pointer, f"an unknown key; this object has only {', '.join(known)}"
